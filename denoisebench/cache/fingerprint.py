"""Fingerprints of everything that can change what a component computes."""

import hashlib
import os
import platform
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from denoisebench.api.errors import InputError
from denoisebench.cache.imports import reach_of
from denoisebench.cache.keys import Stamps, joint_key, key_of, stamp_of
from denoisebench.components.component import Component
from denoisebench.components.params import CheckedParams, leaves
from denoisebench.components.targets import Imported

if TYPE_CHECKING:
    from denoisebench.cache.libraries import Libraries

MAX_NAMED_FILES = 200_000

_UNSCORED = ("analysis", "authoring", "cli", "gate", "report", "results", "suite")
"""The core's folders that have no bearing on what a case computes. Keys cover all the others."""


class Fingerprint(NamedTuple):
    """What a component's results depend on, apart from its parameters' values and the data."""

    key: str | None
    """Covers its code and the files that it is given. None for code that has no file."""
    code: Stamps
    named: Stamps
    """The files that its parameters name."""
    versions: Mapping[str, str]
    settings: Sequence[Mapping[str, Any]] = ()
    """The parameters that it was taken with."""

    @property
    def files(self) -> Stamps:
        """All that it covers."""
        return {**self.code, **self.named}


UNKNOWN = Fingerprint(None, {}, {}, {})


class Fingerprinter:
    """Takes the fingerprints of one run, reading each file and each module once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._code_of, self._read = cache(self._follow), cache(_read)

    def of(self, component: Component, checked: Sequence[CheckedParams]) -> Fingerprint:
        """Cover the code, and the files and functions that any of these settings name."""
        defaults = {name: part.default for name, part in component.parameters.items()}
        # What a source reads is known by its items' values.
        values = [] if component.kind == "source" else [defaults | each.values for each in checked]
        named = dict.fromkeys(named_files(values, self._folder))
        imports = [component.code, *(imported for each in checked for imported in each.imports)]
        parts = [self._code_of(imported) for imported in imports]
        contents = [(path.name, self._read(path)[1]) for path in named]
        return Fingerprint(
            joint_key(self._core, component.target, contents, *(part.key for part in parts)),
            {path: stamp for part in parts for path, stamp in part.code.items()},
            {str(path): self._read(path)[0] for path in named},
            {name: number for part in parts for name, number in part.versions.items()},
            [each.given for each in checked],
        )

    def _follow(self, imported: Imported) -> Fingerprint:
        if imported.module is None:
            return UNKNOWN
        with imported.scope:
            files, tops = reach_of(imported.module)
        libraries = self._libraries.behind({imported.module.partition(".")[0], *tops})
        sources = [(name, self._read(path)[1]) for name, path in files.items()]
        return Fingerprint(
            key_of(sources, [(each.name, each.build) for each in libraries]) if sources else None,
            {str(path): self._read(path)[0] for path in files.values()},
            {},
            {library.name: library.version for library in libraries},
        )

    @cached_property
    def _core(self) -> str:
        libraries = filter(None, map(self._libraries.named, ("numpy", "scipy", "pywavelets")))
        return key_of(_core_key(), platform.python_version(), [each.version for each in libraries])

    @cached_property
    def _libraries(self) -> "Libraries":
        from denoisebench.cache.libraries import Libraries  # Most workers never need it.

        return Libraries()


def named_files(values: object, folder: Path) -> Iterator[Path]:
    """The files that parameters name, or that lie in folders that they name."""
    for leaf in leaves(values):
        if not isinstance(leaf, str | Path) or not leaf:
            continue
        path, count = folder / leaf, 0
        if os.path.isfile(path):  # noqa: PTH113 - Path raises on text too long to be a name
            yield path
        elif os.path.isdir(path) and (isinstance(leaf, Path) or leaf.strip("./")):  # noqa: PTH112
            for parent, folders, names in os.walk(path, followlinks=True):
                folders[:] = sorted(name for name in folders if _is_content(name))
                if (count := count + len(names) + 1) > MAX_NAMED_FILES:
                    raise InputError(f"{path} holds more than {MAX_NAMED_FILES:,} files")
                files = (Path(parent, name) for name in sorted(filter(_is_content, names)))
                yield from filter(Path.is_file, files)


def _read(path: Path) -> tuple[list[int] | None, str]:
    with path.open("rb") as file:
        return stamp_of(str(path)), hashlib.file_digest(file, "sha256").hexdigest()


@cache
def _core_key() -> str:
    root = Path(__file__).parents[1]
    folders = (each for each in root.iterdir() if each.is_dir() and each.name not in _UNSCORED)
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name != "__pycache__"
