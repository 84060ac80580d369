"""The entry points of installed packages. Each scan opens a file for every package."""

import os
import sys
from collections.abc import Callable
from functools import lru_cache
from importlib.metadata import EntryPoints, entry_points


def installed(group: str) -> EntryPoints:
    """Those of the group `denoisebench.GROUP`, scanned again if a package may have come or gone."""
    state = tuple((folder, _modified(folder)) for folder in sys.path)
    return _scan(state)(group=f"denoisebench.{group}")


@lru_cache(1)
def _scan(_state: object) -> Callable[..., EntryPoints]:
    return entry_points().select


def _modified(folder: str) -> int | None:
    try:
        return os.stat(folder or ".").st_mtime_ns  # noqa: PTH116
    except OSError:
        return None
