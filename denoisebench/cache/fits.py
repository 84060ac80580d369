"""Fitted denoisers, kept as pickles under a key that covers their code and training data."""

import hashlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar, cast

import cloudpickle

from denoisebench.api.environment import cache_folder

_Fitted = TypeVar("_Fitted")


def fits_folder() -> Path:
    """Where fitted built-ins are kept. Other fits may depend on anything, so last for one run."""
    return cache_folder() / "fits-v1"


def remembered(folder: Path | None, key: str | None, fit: Callable[[], _Fitted]) -> _Fitted:
    """Load what `fit` gave before, or run it. Workers wait for the one that is already at it.

    With no key or no writable cache, or if the result cannot be pickled, each fits for itself.
    """
    if folder is None or key is None:
        return fit()
    from filelock import FileLock

    file = folder / f"{key}.pickle"
    with ExitStack() as stack:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_suffix(".lock")))
        with suppress(Exception):
            stored = file.read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return cast(_Fitted, cloudpickle.loads(stored[32:]))
        fitted = fit()
        with suppress(Exception):
            pickled = cloudpickle.dumps(fitted)
            file.write_bytes(hashlib.sha256(pickled).digest() + pickled)
        return fitted
