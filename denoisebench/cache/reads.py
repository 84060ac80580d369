"""Noting the files that plugins find for themselves, so that the cache can watch them too."""

import os
import sys
from collections import defaultdict
from collections.abc import Container
from itertools import islice
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Any

from denoisebench.cache.fits import fits_folder
from denoisebench.cache.kernels import kernel_root
from denoisebench.cache.keys import Stamps, stamp_of
from denoisebench.components.origins import is_library_path, library_folders

_EVENTS = frozenset({"open", "os.listdir", "os.scandir"})
_CORE = f"{Path(__file__).parents[1]}/"
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib/", "/usr/share/")
_LISTERS = ("glob", "os", "pathlib")


class Reads:
    """The files that this process has read, less scratch files and those of libraries.

    A read counts for the running component, and for all that share the module that made it, as a
    package may load its weights once, while the first of its denoisers happens to be running.
    """

    def __init__(self) -> None:
        self.running: object = None
        self._ignored = (*_SYSTEM, _CORE, f"{fits_folder()}/", f"{kernel_root()}/")
        self._read: dict[object, dict[str, Any]] = defaultdict(dict)
        self._written: set[str] = set()
        library_folders()  # Finding them opens files, so it must not happen inside `audit`.

    def of(self, owner: object, covered: Container[str]) -> Stamps:
        """What a component has read, other than the files that its fingerprint covers."""
        found: dict[str, Any] = {}
        for reader, read in list(self._read.items()):
            if reader == owner or reader in covered:
                for path in [p for p in read if p in self._written or not stamp_of(p)]:
                    del read[path]
                found |= {path: stamp for path, stamp in read.items() if path not in covered}
        return found

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The hook for `sys.addaudithook`."""
        if event not in _EVENTS or not self.running or isinstance(arguments[0], int):
            return
        # Links are left as they are, since one may later be pointed at another file.
        path = str(Path(os.fsdecode(arguments[0] or ".")).absolute())
        is_metadata = ".dist-info/" in path or ".egg-info/" in path
        if is_metadata or path.startswith(self._ignored) or is_library_path(path):
            return
        frames = [frame for frame, _ in walk_stack(sys._getframe(1))]
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(path)
        elif Path(path).is_file() if event == "open" else _is_listed_by_plugin(frames):
            module = next((f.f_code.co_filename for f in frames if _is_plugin(f)), None)
            for reader in (self.running, module):
                self._read[reader].setdefault(path, stamp_of(path))


def _is_listed_by_plugin(frames: list[FrameType]) -> bool:
    """A plugin may look for its newest checkpoint. Libraries look for modules and metadata."""
    callers = (f for f in frames if f.f_globals.get("__name__", "").split(".")[0] not in _LISTERS)
    return any(map(_is_plugin, islice(callers, 1)))


def _is_plugin(frame: FrameType) -> bool:
    file = frame.f_code.co_filename
    return not file.startswith(("<", _CORE)) and not is_library_path(file)
