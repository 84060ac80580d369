"""Telling installed libraries from the user's own code."""

import site
import sysconfig
from functools import cache
from importlib.machinery import ModuleSpec

CORE = "denoisebench"


@cache
def library_folders() -> tuple[str, ...]:
    """Where the standard library and installed packages live."""
    standard = sysconfig.get_path("stdlib")
    folders = [standard, *site.getsitepackages(), site.getusersitepackages()]
    return tuple(f"{folder}/" for folder in folders)


def is_library_path(path: str) -> bool:
    """Packages also come from other environments, as through a cluster's modules."""
    path = f"{path}/"
    return (
        path.startswith(library_folders()) or "/site-packages/" in path or "/dist-packages/" in path
    )


def is_library(spec: ModuleSpec) -> bool:
    """Whether a module is installed, and so is known by its version rather than its source."""
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    return all(is_library_path(str(place)) for place in places)
