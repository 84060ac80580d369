"""The baseline file: a snapshot as JSON, with one record to a line so that diffs read well."""

import json
from codecs import BOM_UTF8
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from denoisebench.api.errors import InputError
from denoisebench.gate.files import write_whole
from denoisebench.gate.snapshot import Snapshot
from denoisebench.results.manifest import first_fault

_MARK = b'"denoisebench_baseline"'
_dumps = partial(json.dumps, ensure_ascii=False)


def read_baseline(path: Path) -> Snapshot:
    """Read a baseline, and refuse one that is damaged or half merged."""
    try:
        snapshot = Snapshot.model_validate_json(_read(path))
    except ValidationError as error:
        raise InputError(
            f"{path} is damaged, or another version wrote it ({first_fault(error)}); "
            "restore it, or write it afresh with --update-baseline"
        ) from None
    if len(snapshot.by_key) < len(snapshot.cases):
        raise InputError(f"{path} holds a case twice; write it afresh with --update-baseline")
    if not _is_whole(snapshot):
        raise InputError(
            f"{path} holds a case without its denoiser, source, item or noise, as a merge can "
            "leave it; write it afresh with --update-baseline"
        )
    return snapshot


def is_baseline(path: Path) -> bool:
    """Whether a file is a baseline, and so must not be overwritten by anything else."""
    return path.is_file() and _MARK in path.read_bytes()


def write_baseline(snapshot: Snapshot, path: Path) -> None:
    """Create or replace a baseline in one step. Any other file at `path` is left alone."""
    if path.exists() and path.stat().st_size:
        _read(path)
    # Times differ on every run, so they enter the file only if they are gated.
    untimed = None if snapshot.gate.slowdown else {"cases": {"__all__": {"seconds"}}}
    document = json.loads(snapshot.model_dump_json(exclude=untimed))
    sections = ",\n".join(f"  {_dumps(name)}: {_block(part)}" for name, part in document.items())
    write_whole(path, f"{{\n{sections}\n}}\n".encode())


def _read(path: Path) -> bytes:
    try:
        content = path.read_bytes().removeprefix(BOM_UTF8)
    except OSError as error:
        raise InputError(f"cannot read the baseline {path}: {error.strerror}") from None
    if _MARK not in content:
        raise InputError(f"{path} is not a denoisebench baseline")
    return content


def _is_whole(snapshot: Snapshot) -> bool:
    """Without these records, a change of data or noise would go unseen."""
    items = {(item.source, item.item) for item in snapshot.items}
    draws = {draw.key for draw in snapshot.draws}
    return all(
        key.method in snapshot.methods
        and key.source in snapshot.sources
        and (key.source, key.item) in items
        and key[1:] in draws
        and key.noise in ("", *snapshot.noises)
        for key in snapshot.by_key
    )


def _block(part: Any) -> str:
    if part and isinstance(part, list):
        return "[\n" + ",\n".join(f"    {_dumps(record)}" for record in part) + "\n  ]"
    if part and isinstance(part, dict):
        lines = (f"    {_dumps(name)}: {_dumps(record)}" for name, record in part.items())
        return "{\n" + ",\n".join(lines) + "\n  }"
    return _dumps(part)
