"""Telling installed libraries from the user's own code."""

import os
import site
import sys
import sysconfig
from functools import cache, lru_cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from typing import Any

CORE = "denoisebench"


@cache
def library_folders() -> tuple[str, ...]:
    """Where the standard library and installed packages live."""
    standard = [sysconfig.get_path("stdlib"), Path(sys.base_prefix, "DLLs")]
    return tuple(map(as_prefix, [*standard, *site.getsitepackages(), site.getusersitepackages()]))


def as_prefix(path: Any) -> str:
    """A path in the form in which, on any system, every path below it begins."""
    return f"{os.path.normcase(path).replace(os.sep, '/')}/"


@lru_cache(maxsize=4096)  # A scope asks at each call of a plugin.
def is_library_path(path: str) -> bool:
    """Packages also come from other environments, as through a cluster's modules."""
    path = as_prefix(path)
    is_elsewhere = "/site-packages/" in path or "/dist-packages/" in path
    return is_elsewhere or path.startswith(library_folders())


def is_core_path(path: str) -> bool:
    """Whether a file is part of denoisebench's core."""
    return as_prefix(path).startswith(as_prefix(Path(__file__).parents[1]))


def is_plugin_path(path: str) -> bool:
    """Whether a file is the user's own: not the core's, a library's, or code with no file."""
    return not (path.startswith("<") or is_core_path(path) or is_library_path(path))


def is_library(spec: ModuleSpec) -> bool:
    """Whether a module is installed, and so is known by its version rather than its source."""
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return all(is_library_path(str(place)) for place in places)
