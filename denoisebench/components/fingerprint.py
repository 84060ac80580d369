"""Fingerprints of everything that can change what a component computes."""

import hashlib
import json
import os
import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from denoisebench.api.errors import InputError
from denoisebench.components.component import Component, Imported
from denoisebench.components.imports import reach_of
from denoisebench.components.libraries import Libraries
from denoisebench.components.params import Checked, leaves

MAX_NAMED_FILES = 200_000

_CORE_STAGES = ("api", "components", "noise", "plan", "execute")


def key_of(*parts: object) -> str:
    """Hash plain values: text, numbers, None, and lists and mappings of them."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def stamp_of(path: str) -> list[int] | None:
    """What changes whenever a file is written or replaced."""
    try:
        facts = os.stat(path)  # noqa: PTH116 - several times faster than through a Path
    except OSError:
        return None
    return [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]


@dataclass(frozen=True)
class Fingerprint:
    key: str | None
    """None where nothing can tell, as for a function defined in a notebook."""
    files: frozenset[Path] = frozenset()


class Fingerprinter:
    """Takes the fingerprints of one run, reading each file and each module once."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._code: dict[int, tuple[Imported, Fingerprint]] = {}
        self._contents: dict[Path, str] = {}
        self._stamps: dict[str, list[int] | None] = {}
        self.versions: dict[str, str] = {}
        """Every library that a fingerprint has depended on."""

    def of(self, component: Component, params: Mapping[str, Any], checked: Checked) -> Fingerprint:
        """Cover the code, what it imports, the parameters, and the files that they name."""
        code = [self.code_of(imported) for imported in (component.code, *checked.imports)]
        defaults = {name: part.default for name, part in component.parameters.items()}
        named = self.named_files(defaults | checked.values)
        files = frozenset(named).union(*(part.files for part in code))
        keys, text = [part.key for part in code], as_json(params)
        if None in keys or text is None:
            return Fingerprint(None, files)
        contents = [(path.name, self._content(path)) for path in named]
        return Fingerprint(
            key_of(self._core, component.reference.target, keys, text, contents), files
        )

    def named_files(self, values: Mapping[str, Any]) -> list[Path]:
        """The files that parameters name, or that lie in folders that they name."""
        return [file for leaf in leaves(dict(values)) for file in self._files_at(leaf)]

    def changed_file(self) -> str | None:
        """A file that has been edited since it was fingerprinted."""
        return next((path for path, old in self._stamps.items() if stamp_of(path) != old), None)

    def _files_at(self, leaf: Any) -> Iterator[Path]:
        if not isinstance(leaf, str | Path) or not leaf:
            return
        path = self._folder / leaf
        if os.path.isfile(path):  # noqa: PTH113 - Path raises on text too long to be a name
            yield path
        elif os.path.isdir(path) and (isinstance(leaf, Path) or leaf.strip("./")):  # noqa: PTH112
            count = 0
            for parent, folders, names in os.walk(path, followlinks=True):
                folders[:] = sorted(name for name in folders if _is_content(name))
                if (count := count + len(names) + 1) > MAX_NAMED_FILES:
                    raise InputError(f"{path} holds more than {MAX_NAMED_FILES:,} files")
                files = (Path(parent, name) for name in sorted(filter(_is_content, names)))
                yield from filter(Path.is_file, files)

    def code_of(self, imported: Imported) -> Fingerprint:
        if imported.module is None:
            return Fingerprint(None)
        if id(imported) not in self._code:
            with imported.scope:
                reach = reach_of(imported.module)
            libraries = self._libraries.behind(
                {imported.module.partition(".")[0], *reach.libraries}
            )
            self.versions |= {library.name: library.version for library in libraries}
            builds = [(library.name, library.build) for library in libraries]
            sources = [(name, self._content(path)) for name, path in sorted(reach.files.items())]
            key = key_of(sources, builds) if sources else None
            self._code[id(imported)] = imported, Fingerprint(key, frozenset(reach.files.values()))
        return self._code[id(imported)][1]

    def _content(self, path: Path) -> str:
        if path not in self._contents:
            self._stamps[str(path)] = stamp_of(str(path))
            with path.open("rb") as file:
                self._contents[path] = hashlib.file_digest(file, "sha256").hexdigest()
        return self._contents[path]

    @cached_property
    def _libraries(self) -> Libraries:
        return Libraries()

    @cached_property
    def _core(self) -> str:
        root = Path(__file__).parents[1]
        files = sorted(file for stage in _CORE_STAGES for file in (root / stage).glob("*.py"))
        code = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
        return key_of(code, platform.python_version(), version("numpy"), version("pywavelets"))


def _is_content(name: str) -> bool:
    return not name.startswith(".") and name != "__pycache__"


def as_json(params: Mapping[str, Any]) -> str | None:
    """Parameters as text that tells them apart, unless one is an arbitrary object."""
    try:
        return json.dumps(params, sort_keys=True, default=os.fspath)
    except TypeError:
        return None
