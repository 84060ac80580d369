"""The mean squared error, on which the other error metrics build."""

import math

import numpy as np

from denoisebench import LAYOUTS, FloatArray, Risk, component

# Fits in cache, and is too short for OpenBLAS to split among threads, which would reorder the sum.
_BLOCK = 8192


@component(accepts=LAYOUTS, better="lower")
def mse(clean: FloatArray, estimate: FloatArray, *, risk: Risk | None = None) -> float:
    """Mean squared error over all samples and channels, in the squared units of the data.

    With no clean data it is an unbiased estimate, which can be negative.
    """
    if risk:
        return risk.mse
    clean, estimate, total = clean.ravel(), estimate.ravel(), 0.0
    for start in range(0, clean.size, _BLOCK):
        block = slice(start, start + _BLOCK)
        error = np.subtract(clean[block], estimate[block], dtype=np.float64)
        total += float(error.dot(error))
    return total / clean.size


def decibels(power: float, error: float) -> float:
    """10 log10(power / error) for a positive power: infinite when there is no error."""
    return 10 * (math.log10(power) - math.log10(error)) if error else math.inf
