"""The posterior mean of a first-order process s[k] = pole · s[k−1] + u[k], by message passing.

The increments are independent (Theorem 1 of Amini and Unser), so forward-backward recursions give
each sample's posterior. All samples share one lattice, which keeps an atom at u = 0 exact, and
each has its own window on it around y[k], which makes a huge jump cost no more than a small one.
"""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, Skip
from denoisebench_plugins.models.sparse.forward_backward import (
    TAPS,
    UNROLL,
    Chain,
    backward,
    forward,
)
from denoisebench_plugins.models.sparse.lattice import lattice_weights
from denoisebench_plugins.models.sparse.operators import Operator

if TYPE_CHECKING:
    from denoisebench_plugins.models.sparse.process import SparseProcess

WINDOW = 6.5
"""A window's half-width, in units of σ."""
AGREEMENT = 1e-3
"""Refinement stops when two successive lattices give estimates this close, in units of σ."""
MAX_STATES = 4096

_REFINEMENT = 2**0.5
_BLOCK_STATES = 2**22
_TABLE_REACH = 2**13
_GOLDEN = 0.6180339887498949


def posterior_mean(process: SparseProcess, y: FloatArray, sigma: float) -> FloatArray:
    """Refine the lattice until the estimate stops changing."""
    pole = -process.operator.filter[1]
    unchanged = pole == 1 and np.ptp(y) == 0
    if unchanged or y.size == 1 or sigma <= 1e-100 * process.innovation.scale:
        return y.copy()
    level, previous = _first_level(process, sigma, y.size), None
    while 2 * WINDOW * _REFINEMENT**level < MAX_STATES:
        shift = sigma * mean_shift(process, y, sigma, level)
        if previous is not None and np.abs(shift - previous).max() < AGREEMENT * sigma:
            return y + shift
        level, previous = level + 1, shift
    raise Skip(
        f"the posterior is too narrow for a lattice of {MAX_STATES} states a sample: the signal "
        "stays nearly constant, beside this noise, for too long"
    )


@lru_cache(maxsize=256)
def _first_level(process: SparseProcess, sigma: float, length: int) -> int:
    """A lattice about as fine as the posterior is narrow.

    Pooling m samples narrows it to σ/√m, until m increments add up to more than that. Starting any
    coarser, two lattices could agree only because both snap the estimate to nearby points.
    """
    pole = -process.operator.filter[1]
    pooled = _REFINEMENT ** np.arange(2 * np.log2(length))
    drift = -pooled * process.exponent(np.sqrt(pooled) / sigma)
    remembered = pooled * abs(np.log(pole)) < 1
    longest = pooled[(drift < 2) & remembered].max(initial=1)
    return max(2, int(np.log(np.sqrt(longest)) / np.log(_REFINEMENT)))


def mean_shift(process: SparseProcess, y: FloatArray, sigma: float, level: int) -> FloatArray:
    """(E[s | y] − y)/σ, on the lattice of step σ/√2^level."""
    pole = -process.operator.filter[1]
    if pole > 1:
        # Under a flat prior, an unstable process is a stable one in reverse.
        constant, leading = process.operator.coefficients
        mirror = replace(process, operator=Operator((-constant, leading)))
        return mean_shift(mirror, y[::-1], sigma, level)[::-1]
    spacing = _REFINEMENT**-level
    step, width = sigma * spacing, UNROLL * int(np.ceil(2 * WINDOW / spacing / UNROLL))
    # Only increments enter, so a signal far from zero loses nothing to rounding.
    increments = process.operator.increments(y) / step
    # Staggering successive lattices keeps them from sharing an error.
    offsets = np.cumsum(np.append(level * _GOLDEN, increments % 1)) % 1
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
    starts = range(0, y.size - 1, block)
    firsts = [np.ones(width)]
    for start in starts[:-1]:
        firsts.append(filtered(start, firsts[-1])[1][-1].copy())
    shift, future = np.empty(y.size), np.ones(width)
    for start in reversed(starts):
        backward(*filtered(start, firsts.pop()), future, shift[start:])
    return shift


def _weights(
    process: SparseProcess, step: float, jumps: FloatArray, *, reach: int
) -> tuple[FloatArray, NDArray[np.intp]]:
    """Lattice weights, and where in them the run from jump − reach to jump + reach starts."""
    weights = _central_weights(process, step)
    far = np.abs(jumps) > _TABLE_REACH - reach
    runs = np.where(far, 0, jumps + _TABLE_REACH - reach).astype(np.intp)
    if far.any():
        extra = lattice_weights(process, step)(jumps[far, None] + np.arange(-reach, reach + 1))
        runs[far] = weights.size + extra.shape[1] * np.arange(len(extra))
        weights = np.concatenate([weights, extra.ravel()])
    return weights, runs


@lru_cache(maxsize=64)
def _central_weights(process: SparseProcess, step: float) -> FloatArray:
    half = lattice_weights(process, step)(np.arange(_TABLE_REACH + 1.0))
    return np.concatenate([half[:0:-1], half])
