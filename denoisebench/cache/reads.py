"""Noting the files that a plugin finds for itself, so that the cache can watch them too.

Running a few cases again misses a file that only other cases read, such as one for each item.
"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from traceback import walk_stack
from typing import Any

from denoisebench.cache.kernels import kernel_root
from denoisebench.cache.keys import Stamps, stamp_of
from denoisebench.components.origins import as_prefix, is_library_path, is_plugin_path

_EVENTS = frozenset({"open", "os.listdir", "os.scandir"})
_SYSTEM = ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share")
_LISTERS = ("glob", "os", "pathlib")


class Reads:
    """What this process has read through Python, less scratch files and those of libraries."""

    def __init__(self, *scratch: Path) -> None:
        self._folders = tuple(map(as_prefix, (*_SYSTEM, *scratch, kernel_root())))
        self._read: dict[str, list[int] | None] = {}
        self._ignored: set[str] = set()
        is_library_path("")  # Its first call opens files, so must not happen inside the hook.
        sys.addaudithook(self._audit)

    def ignore(self, paths: Iterable[str]) -> None:
        """Leave out files that a fingerprint covers already."""
        self._ignored.update(paths)

    def stamps(self) -> Stamps:
        """Each file and folder that is still there, as it was when it was first read."""
        read = list(self._read.items())
        return {path: old for path, old in read if path not in self._ignored and stamp_of(path)}

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or isinstance(arguments[0], int):
            return
        # Links are left as they are, since one may later be pointed at another file.
        path = str(Path(os.fsdecode(arguments[0] or ".")).absolute())
        is_metadata = ".dist-info" in path or ".egg-info" in path
        if is_metadata or as_prefix(path).startswith(self._folders) or not is_plugin_path(path):
            return
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._ignored.add(path)
        elif Path(path).is_file() if event == "open" else _is_listed_by_plugin():
            self._read.setdefault(path, stamp_of(path))


def _is_listed_by_plugin() -> bool:
    """A plugin may look for its newest checkpoint. Libraries look for modules and metadata."""
    for frame, _ in walk_stack(sys._getframe(2)):
        if frame.f_globals.get("__name__", "").partition(".")[0] not in _LISTERS:
            return is_plugin_path(frame.f_code.co_filename)
    return False
