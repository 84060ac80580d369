"""A Markov model as arrays, and the kernels that read them.

Lengths are in cells of the caller's choice, so that cell `c` runs from `c` to `c + 1`.
"""

import math
from typing import NamedTuple

import numpy as np

from denoisebench import FloatArray, kernel

BINS = 2**16
"""Across each of this many equal bins of the range, maps are linear and densities constant."""


class Tables(NamedTuple):
    """A Markov model's transitions, as arrays on a lattice of cells."""

    low: float
    high: float
    q0: float
    weights: FloatArray
    maps: FloatArray
    """A row for each map: its values at the edges of the bins."""
    fresh: FloatArray
    """The law of a fresh draw, as `tabulate` gives it."""
    stationary: FloatArray
    """The law of any one sample, in the same form."""


def tabulate(masses: FloatArray) -> FloatArray:
    """Three rows: each bin's mass, the mass below it, and the next bin whose mass differs."""
    changes = np.append(np.flatnonzero(np.abs(np.diff(masses)) > 1e-12 * masses[1:]) + 1, BINS)
    flat_until = changes[np.searchsorted(changes, np.arange(BINS), side="right")]
    return np.stack([masses, np.cumsum(masses) - masses, flat_until])


@kernel(inline="always")
def in_bins(cell: int, low: float, high: float) -> tuple[float, float]:
    """The ends of the part of a cell that is in the range, as positions among the bins."""
    scale = BINS / (high - low)
    return (max(cell, low) - low) * scale, (min(cell + 1.0, high) - low) * scale


@kernel
def cell_masses(
    law: FloatArray, first: int, low: float, high: float, masses: FloatArray, logs: FloatArray
) -> None:
    """Fill in the probabilities of consecutive cells and their logs, once for each flat stretch."""
    done = 0
    while done < masses.size:
        start, stop = in_bins(first + done, low, high)
        mass = mass_between(law, start, stop)
        flat_until = low + law[2, min(int(start), BINS - 1)] * ((high - low) / BINS)
        alike = int(flat_until - (first + done)) if first + done >= low else 1
        log_mass, until = math.log(mass), min(done + max(alike, 1), masses.size)
        for j in range(done, until):
            masses[np.uintp(j)], logs[np.uintp(j)] = mass, log_mass
        done = until


@kernel
def mass_between(law: FloatArray, start: float, stop: float) -> float:
    """The probability between two positions, which are given in bins."""
    first, last = min(int(start), BINS - 1), min(int(stop), BINS - 1)
    if first == last:
        return float(law[0, first] * (stop - start))
    whole_bins = max(law[1, last] - law[1, first + 1], 0.0)
    return float(law[0, first] * (first + 1 - start) + whole_bins + law[0, last] * (stop - last))


@kernel
def image(maps: FloatArray, which: int, position: float) -> float:
    """The cell coordinate to which a map sends a position that is given in bins."""
    knot = min(int(position), BINS - 1)
    value = maps[which, knot] + (position - knot) * (maps[which, knot + 1] - maps[which, knot])
    # Rounding must not leak probability across the edge of a cell.
    edge = np.floor(value + 0.5)
    return float(edge if abs(value - edge) < 2e-15 * abs(edge) else value)


@kernel(inline="always")
def overlap(cell: int, start: float, stop: float) -> float:
    """The share of an interval, or of a point, that falls in a cell which it touches."""
    return (min(stop, cell + 1.0) - max(start, cell)) / (stop - start) if stop > start else 1.0


@kernel(inline="always")
def cells_touched(start: float, stop: float, first: int, last: int) -> range:
    """The cells from `first` to `last` that an interval or a point falls in."""
    lowest = math.floor(start)
    return range(max(lowest, first), min(max(math.ceil(stop) - 1, lowest), last) + 1)


@kernel
def push_forward(masses: FloatArray, maps: FloatArray, weights: FloatArray) -> FloatArray:
    """The weighted sum of where each map carries the bins' masses (Ulam's method)."""
    moved = np.zeros(BINS)
    for which in range(weights.size):
        for source in range(BINS):
            start = min(maps[which, source], maps[which, source + 1], BINS - 1e-9)
            stop = max(maps[which, source], maps[which, source + 1])
            for target in cells_touched(start, stop, 0, BINS - 1):
                moved[target] += weights[which] * masses[source] * overlap(target, start, stop)
    return moved
