"""Student's t for whole degrees of freedom. Importing SciPy's would add a fifth to a short run.

With t = √freedom · tan θ, the distribution is a finite sum of powers of cos θ.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray


def tail_beyond(angle: ArrayLike, freedom: int) -> FloatArray:
    """The probability that θ exceeds an angle from 0 to π/2."""
    angle, is_odd = np.asarray(angle), freedom % 2
    powers = np.arange(is_odd, freedom - 1, 2)
    weights = np.cumprod(np.where(powers > 1, 1 - 1 / np.maximum(powers, 1), 1.0))
    series = np.sin(angle) * (np.cos(angle)[..., None] ** powers @ weights)
    return np.asarray((1 - (2 / np.pi * (angle + series) if is_odd else series)) / 2)


def critical_value(freedom: ArrayLike, tail: ArrayLike) -> FloatArray:
    """The t that is exceeded with this probability, of at most a half. The two broadcast."""
    return np.asarray(np.vectorize(_critical_value, [float])(freedom, tail))


@lru_cache(maxsize=4096)
def _critical_value(freedom: int, tail: float) -> float:
    """By Newton's method, which never overshoots, as the tail is convex in the angle."""
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    angle, step = 0.0, 1.0
    while step > 1e-12 * angle:
        density = peak * math.cos(angle) ** (freedom - 1)
        angle += (step := (float(tail_beyond(angle, freedom)) - tail) / density)
    return math.sqrt(freedom) * math.tan(angle)
