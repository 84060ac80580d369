"""The files of a run folder that hold the run itself, as opposed to its report."""

import json
import shutil
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from denoisebench.api.errors import InputError
from denoisebench.results.manifest import FORMAT_VERSION, Manifest, first_fault
from denoisebench.results.migration import with_bounds, with_named_noise, with_noise_and_box
from denoisebench.results.publish import MANIFEST
from denoisebench.results.row import Row, rows_of
from denoisebench.results.run import Preview, Run
from denoisebench.results.table import read_table, write_table
from denoisebench.suite.crop import Crop

_RESULTS, _PREVIEWS, _FAILURES = "results.csv", "previews.npz", "failures"


def write_run(run: Run, folder: Path) -> None:
    """Write all but the manifest, which publishing adds last."""
    if run.folder is None:
        write_table(run.rows, run.manifest, folder / _RESULTS)
    else:  # The user may have added columns of their own.
        shutil.copyfile(run.folder / _RESULTS, folder / _RESULTS)
    for name, text in run.tracebacks.items():
        (folder / _FAILURES).mkdir(exist_ok=True)
        (folder / _FAILURES / name).write_text(text, encoding="utf-8", errors="backslashreplace")
    if run.previews:
        _write_previews(run.previews, folder / _PREVIEWS)


def _write_previews(previews: Sequence[Preview], path: Path) -> None:
    index = [
        [p.source, p.item, p.level, list(p.estimates), p.noise, p.box and dict(p.box)]
        for p in previews
    ]
    stacks = (np.stack([p.clean, p.noisy, *p.estimates.values()]) for p in previews)
    wholes: dict[str, Any] = {
        f"whole_{number}": each.whole.astype(np.float16)
        for number, each in enumerate(previews)
        if each.whole is not None
    }
    np.savez(path, *stacks, index=json.dumps(index), **wholes)


def read_run(folder: Path) -> Run:
    """Open the run folder of this release or of an earlier one."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {MANIFEST}")
    name = MANIFEST
    try:
        manifest = _read_manifest(folder / MANIFEST)
        name = _RESULTS
        rows = rows_of(read_table(folder / _RESULTS, manifest), manifest)
        manifest = with_bounds(manifest, rows)
        name = _PREVIEWS
        previews = _read_previews(folder / _PREVIEWS, rows) if (folder / _PREVIEWS).exists() else []
    except ValidationError as error:
        raise InputError(f"cannot read {folder / name}: {first_fault(error)}") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot read {folder / name}: {error}") from None
    files = (folder / _FAILURES).glob("case-*.txt")
    tracebacks = {
        file.name: file.read_text(encoding="utf-8", errors="replace")
        for file in sorted(files)
        if f"{_FAILURES}/{file.name}" in manifest.files
    }
    return Run(rows, manifest, previews, tracebacks, folder)


def _read_manifest(path: Path) -> Manifest:
    data = json.loads(path.read_bytes())
    found = data.get("format_version") if isinstance(data, dict) else None
    if found not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"its format version is {found}, and this release reads 1 to {FORMAT_VERSION}"
        )
    return Manifest.model_validate(with_named_noise(data))


def _read_previews(path: Path, rows: Sequence[Row]) -> list[Preview]:
    previews = []
    with path.open("rb") as file, np.load(file) as stored:
        for number, entry in enumerate(json.loads(str(stored["index"]))):
            source, item, level, methods, noise, crop = with_noise_and_box(entry, rows)
            clean, noisy, *stack = stored[f"arr_{number}"]
            estimates = dict(zip(methods, stack, strict=True))
            box = Crop(**crop) if crop else None
            whole = stored[f"whole_{number}"].astype(float) if box and noisy.ndim > 1 else None
            previews.append(
                Preview(source, item, level, clean, noisy, estimates, noise, box, whole)
            )
    return previews
