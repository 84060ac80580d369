"""Putting a run's files in place: all or none, and never over a file that is not ours."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from denoisebench.api.errors import InputError
from denoisebench.results.manifest import Manifest

MANIFEST = "manifest.json"

_STAGING = ".denoisebench-partial-"
_STALE_SECONDS = 3600
_ALWAYS_WRITTEN = {
    MANIFEST,
    "results.csv",
    "summary.md",
    "report.html",
    "tables.tex",
    "figures.tex",
    "previews.npz",
}


def check_destination(folder: Path, more: Iterable[str] = ()) -> None:
    """Refuse now what publishing the usual files and `more` would refuse after hours of work."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the run to {folder}: {nearest} is not a writable folder")
    if folder.exists():
        _refuse_foreign(folder, {*_ALWAYS_WRITTEN, *more} - _ours(folder))


def scratch_for(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """A temporary folder on the same disk, from which files move with no need of space."""
    parent = folder if folder.is_dir() else folder.absolute().parent
    parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(parent)
    return tempfile.TemporaryDirectory(prefix=_STAGING, dir=parent)


def publish(
    folder: Path, manifest: Manifest, write: Callable[[Path], None], kept: Sequence[str] = ()
) -> None:
    """Let `write` fill an empty staging folder, then move its files to `folder`.

    Our other files there are removed, but for those `kept`.
    """
    try:
        with scratch_for(folder) as scratch:
            (staging := Path(scratch, "run")).mkdir()
            write(staging)
            files = (path for path in staging.rglob("*") if path.is_file())
            names = [*sorted(path.relative_to(staging).as_posix() for path in files), MANIFEST]
            text = manifest.model_copy(update={"files": [*kept, *names]}).model_dump_json(indent=1)
            (staging / MANIFEST).write_text(text + "\n", encoding="utf-8")
            with suppress(OSError):  # Unless the folder is new, its files go in one by one.
                if not folder.exists():
                    staging.rename(folder)
                    return
            _replace_files(staging, folder, names, kept)
    except OSError as error:
        raise InputError(f"cannot write the run to {folder}: {error.strerror or error}") from None


def _replace_files(staging: Path, folder: Path, names: list[str], kept: Sequence[str]) -> None:
    ours = _ours(folder)
    _refuse_foreign(folder, set(names) - ours)
    outdated = ours - {*names, *kept}
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        _move(staging, folder, names, outdated)
    except KeyboardInterrupt:  # Stopping here would leave files of two runs side by side.
        _move(staging, folder, [name for name in names if (staging / name).exists()], outdated)
        raise


def _move(staging: Path, folder: Path, names: Iterable[str], outdated: Iterable[str]) -> None:
    for name in names:
        (staging / name).replace(folder / name)
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # It stops at the first folder that is not empty.
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()


def _ours(folder: Path) -> set[str]:
    """The files that the folder's manifest says we wrote, if they lie inside it."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        names = stored["files"] if "denoisebench" in stored["versions"] else []
        return {name for name in names if folder.resolve() in (folder / name).resolve().parents}
    except (OSError, ValueError, KeyError, TypeError):
        return set()


def _refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    for name in sorted(names):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is not from an earlier run, and would be overwritten; "
                "move it, or choose another folder"
            )


def _remove_abandoned(parent: Path) -> None:
    """Remove what a killed run left staged. Another machine's run may be staging there now."""
    for path in parent.glob(f"{_STAGING}*"):
        with suppress(OSError):
            if time.time() > path.stat().st_mtime + _STALE_SECONDS:
                shutil.rmtree(path)
