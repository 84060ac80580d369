"""Metropolis-Hastings moves among the impulses in a window of a few cells.

Amplitudes are integrated out, so an impulse is a row of two numbers: its position and its kind.
Cell k is the stretch from sample k − 1 to sample k.
"""

import math
from typing import NamedTuple

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.models.sparse.sampling.factor import (
    add_term,
    inner_kernel,
    log_evidence,
    whiten,
)

MEAN, VARIANCE, LOG_RATE, LOG_PROPOSAL, CUMULATIVE, SHARPNESS = range(6)
"""The columns of the table of kinds.

A new impulse's kind is proposed with the probabilities whose logarithms and running sum are there.
`SHARPNESS` is the logarithm of how finely the data might place an impulse of that kind.
"""

_STAY, _BIRTH_OR_DEATH, _SHIFT, _CHANGE_KIND = range(4)
_MOVES = (_STAY, _BIRTH_OR_DEATH, _SHIFT, _CHANGE_KIND, _SHIFT, _BIRTH_OR_DEATH, _SHIFT)
_ABSENT = -1


class Window(NamedTuple):
    """Room for the law of a window's increments: their covariance, and them less their mean."""

    bare_factor: FloatArray
    """With `bare_data`: given all that is outside the window, and no impulse inside it."""
    bare_data: FloatArray
    factor: FloatArray
    """With `data`: given every impulse but one."""
    data: FloatArray
    column: FloatArray


@inner_kernel
def respond(series: FloatArray, position: float, top: int, size: int, column: FloatArray) -> None:
    """Write what an impulse adds to `size` increments from `top`: the pieces of the L-spline."""
    cell = int(position) + 1
    x = 2 * (cell - position) - 1
    for i in range(size):
        column[i] = 0.0
    for piece in range(series.shape[1]):
        last = later = 0.0
        for degree in range(series.shape[0] - 1, 0, -1):  # Clenshaw's recurrence
            last, later = series[degree, piece] + 2 * x * last - later, last
        column[cell - top + piece] = series[0, piece] + x * last - later


@inner_kernel
def resample_one(
    window: Window,
    top: int,
    cells: int,
    impulses: FloatArray,
    first: int,
    end: int,
    series: FloatArray,
    kinds: FloatArray,
    rng: np.random.Generator,
) -> int:
    """Resample one of `impulses[first:end]`, which fill some cells from `top`. Give the new end.

    The one is picked evenly from among them and one more that is absent. So beside m others, its
    presence has the prior odds of its rate times (m + 1) / (m + 2).
    """
    position, kind = 0.0, _ABSENT
    pick = first + int(rng.random() * (end - first + 1))
    if pick < end:
        position, kind = impulses[pick, 0], int(impulses[pick, 1])
        end -= 1
        impulses[pick, 0], impulses[pick, 1] = impulses[end, 0], impulses[end, 1]

    bare_factor, bare_data, factor, data, column = window
    size, start = cells + series.shape[1] - 1, top - 1
    for i in range(size):
        data[i] = bare_data[i]
        for j in range(size - i):
            factor[i, j] = bare_factor[i, j]
    for other in range(first, end):
        respond(series, impulses[other, 0], top, size, column)
        its = int(impulses[other, 1])
        add_term(factor, data, 0, size, column, kinds[its, MEAN], kinds[its, VARIANCE])
    whiten(factor, size, data)
    without = 0.0
    for i in range(size):
        factor[i, 0] = 1 / factor[i, 0]
        without -= factor[i, 0] * data[i] ** 2 / 2

    current, log_room = without, math.log(cells * (end - first + 1) / (end - first + 2))
    for move in _MOVES:
        new_position, new_kind, log_odds = position, kind, 0.0
        if kind == _ABSENT:
            if move != _BIRTH_OR_DEATH:
                continue
            new_position, new_kind, chance = start + cells * rng.random(), 0, rng.random()
            while kinds[new_kind, CUMULATIVE] < chance:
                new_kind += 1
            log_odds = log_room + kinds[new_kind, LOG_RATE] - kinds[new_kind, LOG_PROPOSAL]
        elif move == _BIRTH_OR_DEATH:
            new_kind = _ABSENT
            log_odds = kinds[kind, LOG_PROPOSAL] - kinds[kind, LOG_RATE] - log_room
        elif move == _SHIFT:
            reach = cells * math.exp(-rng.random() * kinds[kind, SHARPNESS])
            new_position += reach * (rng.random() - 0.5)
        elif move == _CHANGE_KIND:
            stride = 1 + int(2 * rng.standard_exponential())
            new_kind += stride if rng.random() < 0.5 else -stride
            if not 0 <= new_kind < len(kinds):
                continue
            log_odds = kinds[new_kind, LOG_RATE] - kinds[kind, LOG_RATE]
        proposed = without
        if new_kind != _ABSENT:
            if not start <= new_position < start + cells:
                continue
            respond(series, new_position, top, size, column)
            whiten(factor, size, column)
            mean, variance = kinds[new_kind, MEAN], kinds[new_kind, VARIANCE]
            proposed = log_evidence(factor, size, data, column, mean, variance)
        if move == _STAY or proposed - current + log_odds > -rng.standard_exponential():
            position, kind, current = new_position, new_kind, proposed

    if kind == _ABSENT:
        return end
    impulses[end, 0], impulses[end, 1] = position, kind
    return end + 1
