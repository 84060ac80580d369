"""Finding the data files that a file, folder or glob names."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from denoisebench import InputError
from denoisebench_plugins.support.formats.data_file import NoData, ReadOptions
from denoisebench_plugins.support.formats.reading import IMAGES, READERS, TABLES, read, suffix_of

MAX_FILES = 100_000


@dataclass(frozen=True)
class Found:
    """The data files at a path, and those that were passed over."""

    files: Mapping[str, Path]
    """Each data file by its path below the folder, in order of name."""
    passed_over: Sequence[str]


def find_files(path: Path, options: ReadOptions | None = None) -> Found:
    """List the data files, passing over hidden files and those that hold no data."""
    if path.is_file():
        return Found({_name(path, path.parent): path}, [])
    root = next(folder for folder in (path, *path.parents) if folder.exists())
    pattern = "**" if root == path else path.relative_to(root).as_posix()
    if not set(pattern) & set("*?["):
        raise InputError(f"{path}: there is no such file or folder")
    try:
        pattern += "/*" if pattern.endswith("**") else ""
        matches = list(islice(root.glob(pattern), MAX_FILES + 1))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    if len(matches) > MAX_FILES:
        raise InputError(f"{path}: it names more than the limit of {MAX_FILES:,} files")

    # Links to folders are not followed, so they count among what is passed over.
    every = {_name(file, root): file for file in matches if file.is_symlink() or file.is_file()}
    runs = _run_folders(every)
    visible = {
        name: file
        for name, file in sorted(every.items())
        if _is_candidate(name, file, Path(pattern).suffix) and not name.startswith(runs)
    }
    has_images = any(file.suffix.lower() in IMAGES for file in visible.values())
    files = {
        name: file
        for name, file in visible.items()
        # Beside images, a table holds labels or metadata.
        if file.suffix.lower() not in TABLES or not (has_images or _is_prose(file, options))
    }
    if not files:
        raise InputError(f"{path}: found no data files; expected {', '.join(READERS)}")
    return Found(files, sorted(every.keys() - files.keys()))


def _name(file: Path, root: Path) -> str:
    return os.fsencode(file.relative_to(root).as_posix()).decode(errors="backslashreplace")


def _run_folders(files: Mapping[str, Path]) -> tuple[str, ...]:
    """Subfolders that hold an earlier run, whose figures are not data."""
    folders = (name.removesuffix("manifest.json") for name in files if "/manifest.json" in name)
    return tuple(folder for folder in folders if f"{folder}results.csv" in files)


def _is_candidate(name: str, file: Path, asked_for: str) -> bool:
    """Whether it is visible, and has a known extension or the one that a glob spells out."""
    is_hidden = any(part.startswith((".", "~$")) for part in name.split("/"))
    return not is_hidden and (suffix_of(file) in READERS or file.suffix == asked_for != "")


def _is_prose(file: Path, options: ReadOptions | None) -> bool:
    if file.suffix.lower() != ".txt" or not file.is_file():
        return False
    if file.stem.lower() in ("readme", "license", "licence") or not file.stat().st_size:
        return True
    if file.stat().st_size > 1_000_000:  # too long for a note, and slow to read twice
        return False
    try:
        read(file, options)
    except InputError as error:
        return isinstance(error, NoData)  # other faults are reported when the file is loaded
    return False
