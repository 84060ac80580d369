"""The posterior mean of any Markov source, by forward-backward on a lattice finer than σ.

Each sample visits only a window of the lattice, so the cost does not grow as σ shrinks.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError, Skip, kernel
from denoisebench_plugins.models.structured.markov_tables import (
    BINS,
    Tables,
    cell_masses,
    cells_touched,
    image,
    overlap,
)

MOST_STATES = 200_000_000
"""Of four bytes each."""
_NEGLIGIBLE = 1e-18


def lattice_posterior_mean(y: FloatArray, sigma: float, tables: Tables) -> FloatArray:
    """E[x | y], with all lengths in cells and a range that starts at zero."""
    cells = round(tables.high)
    jump_odds = max(cells / sigma, 1.0) / tables.q0
    width = min(cells, 2 * math.ceil(sigma * math.sqrt(2 * math.log(1e5 * jump_odds))))
    if y.size * width > MOST_STATES:
        raise InputError(
            f"the posterior mean of this Markov source takes at most {MOST_STATES // width:,} "
            f"samples at a time, not {y.size:,}; use a shorter length and a larger count"
        )
    firsts = np.clip(np.round(y) - width // 2, 0, cells - width).astype(np.int64)
    forward, no_table = np.empty((y.size, width), np.float32), np.empty((0, 0), np.float32)
    return _forward_backward(y, sigma, no_table, tables, firsts, forward)


def tabulated_posterior_mean(
    length: int, likelihoods: Callable[[FloatArray], NDArray[np.float32]], tables: Tables
) -> FloatArray:
    """As `lattice_posterior_mean`, from each sample's likelihood at the centres of all cells."""
    cells = round(tables.high)
    if 2 * length * cells > MOST_STATES:
        raise Skip(
            f"under this noise, the posterior mean takes at most {MOST_STATES // 2 // cells:,} "
            f"samples at a time, not {length:,}; use a shorter length and a larger count"
        )
    table, firsts = likelihoods(np.arange(0.5, cells, dtype=np.float64)), np.zeros(length, np.int64)
    return _forward_backward(np.zeros(length), 1.0, table, tables, firsts, np.empty_like(table))


@kernel
def _forward_backward(
    y: FloatArray,
    sigma: float,
    likelihoods: NDArray[np.float32],
    tables: Tables,
    firsts: NDArray[np.int64],
    forward: NDArray[np.float32],
) -> FloatArray:
    """`forward[i, j]` becomes P(x[i] is in cell `firsts[i] + j` | the samples up to i).

    The noise is Gaussian, unless there are `likelihoods` of the same shape.
    """
    width, cells = forward.shape[1], float(round(tables.high))
    bins, prior, unused = BINS / cells, np.empty(width), np.empty(width)
    maps, weights, fresh, stationary = tables.maps, tables.weights, tables.fresh, tables.stationary
    belief, backward, mean = np.empty(width), np.ones(width), np.empty(y.size)
    for i in range(y.size):
        first, last = firsts[i], firsts[i] + width - 1
        law, share = (fresh, tables.q0) if i else (stationary, 1.0)
        cell_masses(law, first, 0.0, cells, prior, unused)
        for j in range(width):
            belief[j] = share * prior[j]
        for which in range(weights.size if i else 0):
            for j in range(width):
                if forward[i - 1, j] > _NEGLIGIBLE:
                    start, stop = _landing(maps, which, firsts[i - 1] + j, bins)
                    moved = weights[which] * forward[i - 1, j]
                    for cell in cells_touched(start, stop, first, last):
                        belief[cell - first] += moved * overlap(cell, start, stop)
        _observe(belief, y[i] - first, sigma, likelihoods, i)
        for j in range(width):
            forward[i, j] = belief[j] if belief[j] > _NEGLIGIBLE else 0.0

    for i in range(y.size - 1, -1, -1):
        first, last = firsts[i], firsts[i] + width - 1
        total = moment = 0.0
        for j in range(width):
            total += forward[i, j] * backward[j]
            moment += forward[i, j] * backward[j] * (j + 0.5)
            belief[j] = backward[j]
        mean[i] = first + moment / total
        _observe(belief, y[i] - first, sigma, likelihoods, i)
        cell_masses(fresh, first, 0.0, cells, prior, unused)
        by_jump = 0.0
        for j in range(width):
            by_jump += belief[j] * prior[j]
        backward[:] = tables.q0 * by_jump
        for which in range(weights.size if i else 0):
            for j in range(width):
                if forward[i - 1, j] > 0:
                    start, stop = _landing(maps, which, firsts[i - 1] + j, bins)
                    for cell in cells_touched(start, stop, first, last):
                        reached = belief[cell - first] * overlap(cell, start, stop)
                        backward[j] += weights[which] * reached
    return mean


@kernel
def _landing(maps: FloatArray, which: int, cell: int, bins: float) -> tuple[float, float]:
    """A cell's image, widened to at least one cell so that sharing it out keeps its mean."""
    left, right = image(maps, which, cell * bins), image(maps, which, (cell + 1) * bins)
    half = max(abs(right - left), 1.0) / 2
    centre = min(max((left + right) / 2, half), BINS / bins - half)
    return centre - half, centre + half


@kernel
def _observe(
    belief: FloatArray, y: float, sigma: float, likelihoods: NDArray[np.float32], row: int
) -> None:
    """Multiply by the likelihood of `y` at the cells' centres, or by a row, and normalise."""
    if len(likelihoods):
        total = 0.0
        for j in range(belief.size):
            belief[j] *= likelihoods[row, j] + _NEGLIGIBLE
            total += belief[j]
    else:
        total = _times_gaussian(belief, y, sigma)
    for j in range(belief.size):
        belief[j] *= 1 / total


@kernel
def _times_gaussian(belief: FloatArray, y: float, sigma: float) -> float:
    """Multiply by a Gaussian around `y`, and give the sum."""
    nearest = int(min(max(y, 0.0), belief.size - 1.0))
    # The ratio of successive values of a Gaussian is geometric, which spares an exp for each cell.
    decay, total = math.exp(-1 / sigma**2), belief[nearest]
    for step in (1, -1):
        likelihood, ratio = 1.0, math.exp(min(step * (y - nearest - 0.5) - 0.5, 0.0) / sigma**2)
        for j in range(nearest + step, belief.size if step > 0 else -1, step):
            likelihood, ratio = likelihood * ratio, ratio * decay
            belief[j] *= likelihood
            total += belief[j]
    return float(total)
