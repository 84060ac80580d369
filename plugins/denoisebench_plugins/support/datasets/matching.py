"""Matching the files of one scene by name, across folders or globs."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import permutations
from pathlib import Path, PurePosixPath

from denoisebench import InputError
from denoisebench_plugins.support.datasets.choosing import listing
from denoisebench_plugins.support.formats.data_file import ReadOptions
from denoisebench_plugins.support.formats.finding import find_files


def matched(
    paths: Sequence[Path], options: ReadOptions, *, named_by: int = 0
) -> tuple[dict[str, tuple[Path, ...]], list[str]]:
    """Groups of a file from each path, by their names in one; and the files passed over."""
    found = [find_files(path, options) for path in paths]
    passed_over = [name for each in found for name in each.passed_over]
    if len(paths) == 1:
        return {name: (file,) for name, file in found[0].files.items()}, passed_over
    pairs = list(permutations(range(len(paths)), 2))
    for one, other in pairs:
        if shared := set(found[one].files.values()) & set(found[other].files.values()):
            raise InputError(f"{min(shared)} would be its own partner; name each file only once")
    names = [_by_key(each.files, path) for each, path in zip(found, paths, strict=True)]
    for one, other in pairs:
        if alone := [name for key, name in names[one].items() if key not in names[other]]:
            raise InputError(f"{paths[other]} has no partner for {listing(alone)}")
    return {
        name: tuple(each.files[own[key]] for each, own in zip(found, names, strict=True))
        for key, name in names[named_by].items()
    }, passed_over


def _by_key(files: Mapping[str, Path], path: Path) -> dict[str, str]:
    """Each file's name, by the part of it that its partner shares."""
    if path.is_file():
        return {"": next(iter(files))}
    patterns = () if path.is_dir() else path.parts
    names: dict[str, str] = {}
    for name in files:
        parts = list(PurePosixPath(name).parts)
        if "**" in patterns:  # only the last part of the name is sure to line up with the pattern
            patterns = patterns[-1:]
        for at in range(-min(len(parts), len(patterns)), 0):
            literals = re.split(r"[*?]|\[.*\]", patterns[at])
            parts[at] = parts[at].removeprefix(literals[0]).removesuffix(literals[-1])
        key = "/".join(parts).removesuffix(PurePosixPath(name).suffix)
        key = unicodedata.normalize("NFC", key)  # macOS spells accents in another way
        if names.setdefault(key, name) != name:
            raise InputError(f"{path}: {names[key]} and {name} would have the same partner")
    return names
