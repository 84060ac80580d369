"""Follow a module's import statements through source files, without running any of them."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

from denoisebench.components.origins import CORE, is_library


def reach_of(module: str) -> tuple[dict[str, Path], set[str]]:
    """Collect everything that `module` imports, directly or not, also inside functions.

    This gives the files of its own package and of the user's modules, by module name, and the
    top-level names of installed libraries, which are not looked into.
    """
    files, libraries, own_package = {}, set(), module.partition(".")[0]
    pending, seen = [module], set()

    @cache
    def locate(name: str) -> ModuleSpec | None:
        parent = name.rpartition(".")[0]
        return _spec_of(name, locate(parent) if parent else None)

    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        if name in seen or top == CORE:
            continue
        seen.add(name)
        if (top_spec := locate(top)) is None:
            continue
        if top != own_package and is_library(top_spec):
            libraries.add(top)
            continue
        if parent := name.rpartition(".")[0]:
            pending.append(parent)
        if (spec := locate(name)) and spec.has_location and spec.origin:
            path = files[name] = Path(spec.origin)
            if path.suffix == ".py":
                pending += _imported_names(path.read_bytes(), spec.parent or "")
    return dict(sorted(files.items())), libraries


def _spec_of(name: str, parent: ModuleSpec | None) -> ModuleSpec | None:
    """Like `find_spec`, which would import the parent packages."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    if "." not in name:
        return find_spec(name)
    if parent is None or parent.submodule_search_locations is None:
        return None
    # By its last part alone, since a nested namespace package looks up its parent in sys.modules.
    spec = PathFinder.find_spec(name.rpartition(".")[2], list(parent.submodule_search_locations))
    if spec is not None:
        if spec.submodule_search_locations is not None:
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        spec.name = name
    return spec


@lru_cache(maxsize=4096)
def _imported_names(source: bytes, package: str) -> tuple[str, ...]:
    # Most of a file lies below its last import, and parsing that is most of the cost.
    end = source.find(b"\n\n", max(source.rfind(b"import"), 0))
    for text in (source[:end], source) if end > 0 else (source,):
        with suppress(SyntaxError, ImportError):
            return tuple(_imports_below(ast.parse(text), package))
    return ()  # Such a module cannot be imported either, and its bytes are still hashed.


def _imports_below(node: ast.AST, package: str) -> Iterator[str]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Import):
            yield from (alias.name for alias in child.names)
        elif isinstance(child, ast.ImportFrom):
            base = resolve_name("." * child.level + (child.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in child.names))
        elif not isinstance(child, ast.expr):
            yield from _imports_below(child, package)
