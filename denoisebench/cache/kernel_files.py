"""Numba's cache files, made safe to damage. Importing this imports Numba."""

import pickle
import zlib
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize


def tolerate_damaged_kernels() -> None:
    """Make Numba compile again whatever it cannot read back, and go on if it cannot write.

    It holds for each function that this process decorates with `cache=True` from now on.
    """
    caching.IndexDataCacheFile = _CheckedFiles
    # Numba would fall back on a folder beside the source, in which code can go stale, or raise.
    caching.UserProvidedCacheLocator.ensure_cache_path = _try_to_make_folder


def _try_to_make_folder(locator: Any) -> None:
    with suppress(OSError):
        caching._CacheLocator.ensure_cache_path(locator)


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """One function's index and machine code.

    A changed byte of machine code would crash the process, so each entry has a checksum. It also
    holds its key, as a write that fails can leave the index naming the code of another signature.
    """

    def __init__(self, cache_path: str, filename_base: str, source_stamp: object) -> None:
        # Plain Numba cannot read these files, so it must not find them.
        super().__init__(cache_path, f"{filename_base}-crc", source_stamp)

    def save(self, key: object, data: object) -> None:
        with suppress(Exception):  # It reads the index first, and bad pickles raise anything.
            pickled = serialize.dumps((key, data))
            super().save(key, (zlib.crc32(pickled), pickled))

    def load(self, key: object) -> object:
        with suppress(Exception):
            if (entry := super().load(key)) is None:
                return None
            checksum, pickled = entry
            if checksum == zlib.crc32(pickled):
                stored_key, data = pickle.loads(pickled)
                if stored_key == key:
                    return data
        with suppress(OSError):
            self.flush()  # Start the index afresh, so that the next save mends the cache.
        return None
