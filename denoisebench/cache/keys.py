"""Keys: short texts that change whenever what they stand for does."""

import hashlib
import io
import json
import os
import pickle
from collections.abc import Mapping
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

Stamps = Mapping[str, list[int] | None]
"""The stamp of each of some files, by its path."""


def key_of(*parts: object) -> str:
    """Hash plain values: text, numbers, None, and lists and mappings of them."""
    return hashlib.blake2s(repr(parts).encode(), digest_size=16).hexdigest()


def joint_key(*parts: object) -> str | None:
    """As `key_of`, but None if any part is None, which means that nothing can tell it."""
    return None if None in parts else key_of(*parts)


def stamp_of(path: str) -> list[int] | None:
    """What changes whenever a file is written or replaced."""
    try:
        facts = os.stat(path)  # noqa: PTH116 - several times faster than through a Path
    except OSError:
        return None
    return [facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns]


def params_key(params: Mapping[str, Any]) -> str | None:
    """Parameters as text that tells them apart, unless one is an arbitrary object."""
    try:
        return json.dumps(params, sort_keys=True, default=os.fspath)
    except TypeError:
        return None


def state_key(value: object) -> str | None:
    """A key of the values that an object holds. Equal objects may differ, which costs a rerun."""
    try:
        _ValuePickler(pickled := io.BytesIO()).dump(value)
    except Exception:
        return None
    return hashlib.sha256(pickled.getbuffer()).hexdigest()


class _ValuePickler(pickle.Pickler):
    """Takes code by its name, so that it need not be importable from here."""

    def persistent_id(self, obj: object) -> object:
        if isinstance(obj, FunctionType):
            cells = [cell.cell_contents for cell in obj.__closure__ or ()]
            return obj.__qualname__, obj.__defaults__, obj.__kwdefaults__, cells
        if isinstance(obj, type | ModuleType):
            return obj.__name__
        # Each of SciPy's distributions holds the global generator, whose state is never the same.
        return "generator" if isinstance(obj, np.random.RandomState) else None
