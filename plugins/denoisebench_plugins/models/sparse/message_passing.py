"""The posterior mean of a first-order process s[k] = pole · s[k−1] + u[k], by message passing.

The increments are independent (Theorem 1 of Amini and Unser), so forward-backward recursions give
each sample's posterior. All samples share one lattice, which keeps an atom at u = 0 exact, and
each has its own window on it around y[k], which makes a huge jump cost no more than a small one.
"""

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, Skip
from denoisebench_plugins.models.likelihood import WINDOW
from denoisebench_plugins.models.sparse.first_order import (
    AGREEMENT,
    REFINEMENT,
    FirstOrder,
    central_weights,
    first_level,
    table_reach,
)
from denoisebench_plugins.models.sparse.forward_backward import UNROLL, Chain, backward, forward
from denoisebench_plugins.models.sparse.interpolation import TAPS

MAX_STATES = 4096

_BLOCK_STATES = 2**22
_TABLE_REACH = 2**13
_GOLDEN = 0.6180339887498949


def posterior_mean(process: FirstOrder, y: FloatArray, sigma: float) -> FloatArray:
    """Refine the lattice until the estimate stops changing. The pole must lie from −1 to 1."""
    says_nothing = not process.is_from_rest and (
        y.size == 1 or (process.pole == 1 and np.ptp(y) == 0)
    )
    if says_nothing or sigma <= 1e-100 * process.scale:
        return y.copy()
    level, previous = first_level(process, sigma, y.size), None
    while 2 * WINDOW * REFINEMENT**level < MAX_STATES:
        shift = sigma * mean_shift(process, y, sigma, level)
        if previous is not None and np.abs(shift - previous).max() < AGREEMENT * sigma:
            return y + shift
        level, previous = level + 1, shift
    raise Skip(
        f"the posterior is too narrow for a lattice of {MAX_STATES} states a sample: the signal "
        "stays nearly constant, beside this noise, for too long"
    )


def mean_shift(process: FirstOrder, y: FloatArray, sigma: float, level: int) -> FloatArray:
    """(E[s | y] − y)/σ, on the lattice of step σ/√2^level."""
    pole, spacing = process.pole, REFINEMENT**-level
    step, width = sigma * spacing, UNROLL * int(np.ceil(2 * WINDOW / spacing / UNROLL))
    # Only increments enter, so a signal far from zero loses nothing to rounding.
    increments = (y[1:] - pole * y[:-1]) / step
    # Staggering successive lattices keeps them from sharing an error, but rest must be on each.
    origin = y[0] / step if process.is_from_rest else level * _GOLDEN
    offsets = np.cumsum(np.append(origin % 1, increments % 1)) % 1
    gaps = increments - offsets[1:] + pole * offsets[:-1]
    block = _BLOCK_STATES // width

    def filtered(start: int, first: FloatArray) -> tuple[Chain, FloatArray]:
        links = gaps[start : start + block]
        jumps, padding = np.rint(links), 0 if pole == 1 else TAPS
        weights, runs = _weights(process, step, jumps, reach=width - 1 + padding // 2)
        windows = offsets[start : start + block + 1]
        chain = Chain(spacing, pole, padding, windows, jumps - links, weights, runs)
        return chain, forward(chain, first)

    # A long signal keeps only each block's first message, and recomputes the rest on the way back.
    starts = range(0, max(y.size - 1, 1), block)
    firsts = [np.ones(width)]
    if process.is_from_rest:
        weights, (run,) = _weights(process, step, np.rint([origin - offsets[0]]), reach=width // 2)
        firsts = [weights[run + 1 : run + 1 + width].copy()]
    for start in starts[:-1]:
        firsts.append(filtered(start, firsts[-1])[1][-1].copy())
    shift, future = np.empty(y.size), np.ones(width)
    for start in reversed(starts):
        backward(*filtered(start, firsts.pop()), future, shift[start:])
    return shift


def _weights(
    process: FirstOrder, step: float, jumps: FloatArray, *, reach: int
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Lattice weights, and where in them the run from jump − reach to jump + reach starts."""
    middle = table_reach(np.abs(jumps).max(initial=0) + reach, _TABLE_REACH)
    weights, far = central_weights(process, step, middle), np.abs(jumps) > middle - reach
    runs = np.where(far, 0, jumps + middle - reach).astype(np.intp)
    if far.any():
        extra = process.weights(step)(jumps[far, None] + np.arange(-reach, reach + 1))
        runs[far] = weights.size + extra.shape[1] * np.arange(len(extra))
        weights = np.concatenate([weights, extra.ravel()])
    return weights, runs
