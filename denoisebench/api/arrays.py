"""Facts about the arrays that components exchange."""

import hashlib
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from denoisebench.api.errors import BadArray, InputError
from denoisebench.api.traits import DataKind

FloatArray: TypeAlias = NDArray[np.float64]

MAX_SAMPLES = 200_000_000
"""The most numbers in one item: a colour photograph of 66 megapixels."""

_GOLDEN_RATIO = (1 + 5**0.5) / 2


def kind_of(shape: tuple[int, ...]) -> DataKind:
    match shape:
        case (_,):
            return "signal"
        case (_, _):
            return "gray"
        case (_, _, 3):
            return "colour"
    raise InputError(f"expected the shape (n,), (h, w) or (h, w, 3), not {shape}")


def as_item(values: ArrayLike) -> FloatArray:
    """Check that `values` is a finite signal or image, and give it as C-contiguous float64."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected real numbers, not {array.dtype}")
    kind_of(array.shape)
    if not 0 < array.size <= MAX_SAMPLES:
        raise InputError(f"expected 1 to {MAX_SAMPLES:,} samples, not {array.size:,}")
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"found {array[tuple(index)]} at index {index}")
    return np.ascontiguousarray(array, dtype=np.float64)


def as_estimate(returned: object, shape: tuple[int, ...]) -> FloatArray:
    """Check what a denoiser or a noise returned for an input of this shape."""
    if returned is None or isinstance(returned, tuple):
        raise BadArray(f"returned {'a tuple' if returned else None}, not an array")
    array = np.asarray(returned)
    if array.shape != shape:
        raise BadArray(f"returned the shape {array.shape} for an input of shape {shape}")
    try:
        return as_item(array)
    except InputError as error:
        raise BadArray(f"returned a bad array: {error}") from None


def digest(array: FloatArray) -> str:
    """The SHA-256 of an array's shape and values, in hexadecimal."""
    hasher = hashlib.sha256(repr(array.shape).encode())
    hasher.update(np.ascontiguousarray(array, dtype=np.float64).data)
    return hasher.hexdigest()


def checksum(array: FloatArray) -> float:
    """A weighted mean. Unlike a hash, it survives the rounding of another machine."""
    return float(np.dot(array.ravel(), _weights(array.size))) / array.size


@lru_cache(maxsize=1)
def _weights(size: int) -> FloatArray:
    """An aperiodic sequence with a mean square of 1, so that moving values shows."""
    return np.asarray(np.arange(1.0, size + 1) * _GOLDEN_RATIO % 1 * 3**0.5, dtype=np.float64)
