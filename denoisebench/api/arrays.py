"""Facts about the arrays that components exchange."""

import hashlib
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from denoisebench.api.errors import BadArray, InputError

FloatArray: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

MAX_SAMPLES = 200_000_000
"""The most numbers in one item: a colour photograph of 66 megapixels."""

_BLOCK = 2**16
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def as_item(values: ArrayLike) -> FloatArray:
    """Check that `values` are finite real numbers, and give them as C-contiguous float64."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"expected real numbers, not {array.dtype}")
    if not 0 < array.size <= MAX_SAMPLES:
        raise InputError(f"expected 1 to {MAX_SAMPLES:,} samples, not {array.size:,}")
    if np.count_nonzero(np.isfinite(array)) < array.size:  # On short arrays, `all` is slower.
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"found {array[tuple(index)]} at index {index}")
    return np.ascontiguousarray(array, dtype=np.float64)


def computed(returned: Any) -> Any:
    """What a component returned, with a lazy array or one on a GPU brought into memory."""
    if returned is None or isinstance(returned, np.ndarray | tuple | float):
        return returned
    if hasattr(returned, "detach"):  # PyTorch and CuPy refuse to be copied unasked.
        returned = returned.detach().cpu()
        returned = returned.float() if _is_bfloat16(returned) else returned
    elif hasattr(returned, "__cuda_array_interface__") and hasattr(returned, "get"):
        returned = returned.get()
    return np.asarray(returned, np.float32 if _is_bfloat16(returned) else None)


def _is_bfloat16(array: object) -> bool:
    """Networks often compute in this type, which NumPy lacks."""
    return "bfloat16" in str(getattr(array, "dtype", ""))


def as_estimate(returned: object, shape: tuple[int, ...]) -> FloatArray:
    """Check what a denoiser or a noise returned for an input of this shape."""
    if returned is None or isinstance(returned, tuple):
        raise BadArray(f"returned {'a tuple' if returned else None}, not an array")
    array = np.asarray(computed(returned))
    if array.shape != shape:
        raise BadArray(f"returned the shape {array.shape} for an input of shape {shape}")
    try:
        return as_item(array)
    except InputError as error:
        raise BadArray(f"returned a bad array: {error}") from None


def require_unit_scale(estimate: FloatArray, noisy: FloatArray) -> None:
    """Refuse an estimate in gray levels, which would be clipped to white and scored as that."""
    step = noisy.size // 1000 | 1
    given, returned = (float(each.flat[::step].mean()) for each in (noisy, estimate))
    if given > 0.01 and 255 / 1.5 < returned / given < 255 * 1.5:
        raise BadArray(
            f"returned a mean of {returned:.3g} for an input whose mean is {given:.3g}, so it "
            "seems to be on the 0 to 255 scale. Images run from 0 to 1: divide the result by 255"
        )


def digest(array: FloatArray) -> str:
    """The SHA-256 of an array's shape and values, in hexadecimal."""
    hasher = hashlib.sha256(repr(array.shape).encode())
    hasher.update(np.ascontiguousarray(array, dtype=np.float64).data)
    return hasher.hexdigest()


def checksum(array: FloatArray) -> float:
    """A weighted mean. Unlike a hash, it survives the rounding of another machine."""
    flat, total = array.ravel(), 0.0
    for start in range(0, flat.size, _BLOCK):
        block = flat[start : start + _BLOCK]
        # Not by BLAS, whose rounding depends on the number of threads.
        total += float(np.add.reduce(block * _weights(start, block.size)))
    return total / flat.size


@lru_cache(maxsize=32)
def _weights(start: int, size: int) -> FloatArray:
    """Part of an aperiodic sequence with a mean square of 1, so that moving values shows."""
    turns = np.arange(start + 1.0, start + size + 1) * _GOLDEN_RATIO
    return np.asarray((turns - np.floor(turns)) * 3**0.5, dtype=np.float64)
