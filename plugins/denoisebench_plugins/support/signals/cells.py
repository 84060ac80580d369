"""The paper's quantiser, whose cell `c` holds the values from c · 2^-b up to (c + 1) · 2^-b."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from denoisebench import FloatArray, kernel

Bits = Annotated[int, Field(ge=1, le=256)] | None

_CELLS_PER_SIGMA = 12
_LEAST_CELLS = 48


def bits_for(sigma: float, span: float, *, most: int) -> int:
    """The fewest bits that make a cell negligible beside both the noise and the signal's range."""
    width = min(sigma / _CELLS_PER_SIGMA, span / _LEAST_CELLS)
    return min(math.ceil(-math.log2(width)), most) if width else most


def trial_length(cells_per_sigma: float) -> int:
    """How long a signal to try a penalty on, so that each trial takes a fraction of a second."""
    return round(500_000 / max(cells_per_sigma, 16))


def cell_ends(cells: FloatArray, width: float) -> tuple[FloatArray, FloatArray]:
    """The least and the greatest float in each cell."""
    left = cells * width
    return left, np.maximum(left, np.nextafter(left + width, -np.inf))


def best_cells(
    y: FloatArray, lefts: FloatArray, width: float, costs: FloatArray
) -> NDArray[np.int64]:
    """For each sample, which of some ascending cells has the least squared distance plus cost."""
    order, best = np.argsort(y), np.empty(y.size, np.int64)
    best[order] = _best_ascending(y[order], lefts, width, costs)
    return best


@kernel
def _best_ascending(
    y: FloatArray, lefts: FloatArray, width: float, costs: FloatArray
) -> NDArray[np.int64]:
    """A greater sample never prefers a lower cell, so each answer narrows the others' search."""
    best, stride = np.zeros(y.size, np.int64), 1
    while 2 * stride <= y.size:
        stride *= 2
    while stride:
        for i in range(stride - 1, y.size, 2 * stride):
            first = best[i - stride] if i >= stride else 0
            last = best[i + stride] if i + stride < y.size else lefts.size - 1
            least, best[i] = np.inf, first
            for j in range(first, last + 1):
                cost = max(lefts[j] - y[i], y[i] - lefts[j] - width, 0.0) ** 2 + costs[j]
                if cost < least:
                    least, best[i] = cost, j
        stride //= 2
    return best
