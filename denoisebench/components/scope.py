"""Importing the user's own files as a script beside them would, without leaving them imported.

Research code often has a `utils.py`. Each component gets a scope of its own, so that two such
files never stand in for one another, and an edit takes effect in a long-lived notebook.
"""

import sys
import threading
from collections.abc import Sequence
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from denoisebench.components.origins import CORE, is_library, is_library_path

_ONE_AT_A_TIME = threading.RLock()
"""All threads share `sys.path` and `sys.modules`."""


class Scope:
    """While it is entered, modules come from `folder` first. With no folder it changes nothing.

    Folders that its code adds to `sys.path`, and the modules found there, stay inside it too.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._names: set[str] = set()
        self._path: list[str] = []
        self._outer_path: list[str] = []
        self._inside: dict[str, ModuleType] = {}
        self._outside: dict[str, ModuleType] = {}
        self._depth = 0
        if folder is not None:
            invalidate_caches()
            stems = {path.stem for path in folder.iterdir() if path.suffix in ("", ".py")}
            self._names, self._path = set(filter(_is_free, stems)), [str(folder)]

    def import_file(self, path: Path) -> ModuleType:
        """Import a file of the folder, even one whose name `import` could not take."""
        if _is_free(path.stem) and not path.with_suffix("").is_dir():
            return import_module(path.stem)
        name = "_" + "".join(letter if letter.isalnum() else "_" for letter in path.stem)
        spec = spec_from_file_location(name, path, loader=_SourceLoader(name, str(path)))
        assert spec is not None
        assert spec.loader is not None
        self._names.add(name)
        module = sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """As a finder, note each module that could not be imported from outside."""
        spec = _FINDER.find_spec(name, path, target)
        if spec is not None and path is None:
            outside = PathFinder.find_spec(name, self._outer_path)
            if outside is None or outside.origin != spec.origin:
                self._names.add(name)
        return spec

    def __enter__(self) -> None:
        if not self._path:
            return
        _ONE_AT_A_TIME.acquire()
        self._depth += 1
        if self._depth == 1:
            # A new list, since another thread may be walking the old one.
            self._outer_path, sys.path = sys.path, list(dict.fromkeys(self._path + sys.path))
            finder = _FINDER if _FINDER in sys.meta_path else PathFinder
            sys.meta_path.insert(sys.meta_path.index(finder), self)
            self._outside = self._swap_in(self._inside)

    def __exit__(self, *_: object) -> None:
        if not self._path:
            return
        self._depth -= 1
        if self._depth == 0:
            self._inside = self._swap_in(self._outside)
            sys.meta_path.remove(self)
            self._path, sys.path = sys.path, self._outer_path
            # What a library adds must last, as the library itself stays imported.
            sys.path += [p for p in self._path if p not in sys.path and is_library_path(str(p))]
        _ONE_AT_A_TIME.release()

    def _swap_in(self, incoming: dict[str, ModuleType]) -> dict[str, ModuleType]:
        names = [name for name in self._names if name in sys.modules and _is_free(name)]
        if packages := tuple(f"{n}." for n in names if hasattr(sys.modules[n], "__path__")):
            names += [name for name in list(sys.modules) if name.startswith(packages)]
        outgoing = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(incoming)
        return outgoing


def ignore_bytecode() -> None:
    """Import the user's modules from their source, which is what fingerprints describe."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _FINDER)


def _is_free(name: str) -> bool:
    """Whether a module of the user's may go by this name."""
    if not name.isidentifier() or name in sys.stdlib_module_names or name in (CORE, "__main__"):
        return False
    spec = getattr(sys.modules.get(name), "__spec__", None)
    return spec is None or not is_library(spec)


class _SourceLoader(SourceFileLoader):
    """Ignores bytecode, which Python reuses after an edit of the same size in the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _SourceFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return spec
        if not is_library(spec) and name.partition(".")[0] != CORE:
            spec.loader = _SourceLoader(name, spec.loader.path)
        return spec


_FINDER = _SourceFinder()
