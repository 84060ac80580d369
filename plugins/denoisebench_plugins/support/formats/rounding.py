"""Storing estimates as whole numbers, without losing counts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, is_colour

_MOST_DRIFT = 0.002
"""The share of the sum that rounding may gain or lose."""
_MOST_ADDED = 0.05
"""The share that rounding may add to the mean squared error, which is 0.2 dB."""


def cast(values: FloatArray, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Convert to a stored type, rounding and saturating where a plain cast would wrap."""
    if dtype.kind == "b":
        return values >= 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        # As a float, the greatest 64-bit integer rounds up to one that does not fit.
        most = limits.max if limits.bits < 64 else np.nextafter(float(limits.max), 0)
        values = rounded(values.clip(limits.min, most))
    return values.astype(dtype)


def rounded(values: FloatArray) -> FloatArray:
    """The nearest whole numbers or, where those would lose counts, whole numbers that keep them.

    Faint counts would all round to zero. So each fraction is then carried on to the next sample.
    """
    nearest = np.rint(values)
    if not _drifts(values, nearest):
        return nearest
    whole = np.floor(values)
    if is_colour(values.shape):  # Each colour keeps its own counts.
        return whole + np.moveaxis(_carried(np.moveaxis(values - whole, -1, 0)), 0, -1)
    return whole + _carried(values - whole)


def _carried(fractions: FloatArray) -> FloatArray:
    """Zeros and ones whose running sum stays nearest to that of the fractions."""
    return np.diff(np.rint(np.cumsum(fractions)), prepend=0).reshape(fractions.shape)


def rounding_spoils(estimate: FloatArray, mse: float) -> bool:
    """Whether whole numbers are too coarse for an estimate with this mean squared error."""
    nearest = np.rint(estimate)
    added = float(np.mean((nearest - estimate) ** 2))
    return _drifts(estimate, nearest) or added > _MOST_ADDED * mse


def _drifts(values: FloatArray, nearest: FloatArray) -> bool:
    drift = abs(float(np.sum(nearest - values)))
    return drift > max(_MOST_DRIFT * float(np.abs(values).sum()), values.size**0.5)
