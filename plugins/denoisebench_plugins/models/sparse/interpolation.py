"""Sharing a point out among its neighbours on a lattice, so that smooth functions cannot tell."""

import math

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray

TAPS = 8
"""How many lattice points share a state that lands between them."""
LAGRANGE = np.array(
    [(-1) ** (tap + 1) * math.comb(TAPS - 1, tap) / math.factorial(TAPS - 1) for tap in range(TAPS)]
)
"""The constant factor of each one's Lagrange polynomial."""


def shared_out(points: FloatArray) -> tuple[NDArray[np.int64], FloatArray]:
    """For each point, a row of the nearest whole numbers, and one of their Lagrange weights."""
    near = np.floor(points).astype(np.int64)[:, None] + np.arange(1 - TAPS // 2, 1 + TAPS // 2)
    distances = points[:, None] - near
    distances[np.abs(distances) < 1e-30] = 1e-30
    return near, LAGRANGE * distances.prod(axis=1, keepdims=True) / distances
