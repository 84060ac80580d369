"""Collaborative filtering: shrink each group of similar blocks in a 3-D transform."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.denoisers.bm3d.variances import GroupNoise, find_variances
from denoisebench_plugins.support.imaging.colour import Plane
from denoisebench_plugins.support.imaging.simd import Vector, inlined, load, splat, store, total
from denoisebench_plugins.support.imaging.spectra import (
    BLOCK_MEAN,
    Columns,
    add_block,
    load_block,
    store_block,
)
from denoisebench_plugins.support.imaging.transforms import bior, dct, inverse_bior, inverse_dct

Group: TypeAlias = NDArray[np.float32]
"""Room for the 64 coefficients of each block in a group."""


@kernel(_nrt=False)
def filter_groups(
    noisy: Columns,
    pilot: Columns | None,
    corners: NDArray[np.int32],
    sizes: NDArray[np.int32],
    level: float,
    noise: GroupNoise | None,
    group: Group,
    pilot_group: Group,
    sums: Columns,
    weights: Plane,
) -> None:
    """Estimate every block of every group, and add the estimates to `sums` and `weights`.

    This is Section III of Dabov, Foi, Katkovnik and Egiazarian (2007). Each block gets a 2-D
    transform and each group a Haar transform across its blocks. Then a coefficient c is scaled by
    a gain. With no pilot, the transform is `bior` and the gain is 1 if c² > `level`, or else 0.
    With one, it is `dct`, and the gain is p² / (p² + `level`) for the pilot's coefficient p.
    The less noise passes the gains, the more the group counts. Where there is correlated `noise`,
    `level` is multiplied by each coefficient's own variance.
    """
    for reference in range(len(sizes)):
        size = 1
        while 2 * size <= sizes[reference]:
            size *= 2
        for member in range(size):
            index = 8 * corners[reference, member]
            if pilot is None:
                store_block(group, 64 * member, bior(load_block(noisy, index)))
            else:
                store_block(group, 64 * member, dct(load_block(noisy, index)))
                store_block(pilot_group, 64 * member, dct(load_block(pilot, index)))
        if noise is not None:
            find_variances(noise, corners[reference], size, weights.shape[1])
        if pilot is None:
            weight = 1 / math.sqrt(_shrink(group, None, noise, size, level))
        else:
            weight = 1 / _shrink(group, pilot_group, noise, size, level)
        _inverse_haar(group, size)
        for member in range(size):
            spectrum = load_block(group, 64 * member)
            block = inverse_bior(spectrum) if pilot is None else inverse_dct(spectrum)
            add_block(sums, weights, corners[reference, member], block, weight)


@inlined
def _shrink(
    group: Group, pilot: Group | None, noise: GroupNoise | None, size: int, level: float
) -> float:
    """Take the Haar transform in place and apply the gains. Return the noise that passes.

    Plain sums and differences of n blocks have n times the variance, and are divided by n here, so
    that `_inverse_haar` needs no scaling either.
    """
    squares = splat(0, 64)
    blocks = 2
    while blocks <= size:
        for low in range(0, 64 * size, 64 * blocks):
            high = low + 32 * blocks
            detail = _butterfly(group, low, high)
            variance = _variance(noise, high)
            cutoff = blocks * level * variance
            if pilot is None:
                gain = detail * detail > cutoff
            else:
                gain = _wiener(_butterfly(pilot, low, high), cutoff)
            store(group, high, gain * detail * (1 / blocks))
            squares += gain * gain * variance
        blocks *= 2
    sums = load(group, 0, 64)
    variance = _variance(noise, 0)
    cutoff = size * level * variance
    gain = sums * sums > cutoff if pilot is None else _wiener(load(pilot, 0, 64), cutoff)
    # The group's mean always passes, so that brightness does not change the result.
    gain += load(BLOCK_MEAN, 0, 64) * (1 - gain)
    store(group, 0, gain * sums * (1 / size))
    return float(total(squares + gain * gain * variance))


@inlined
def _variance(noise: GroupNoise | None, index: int) -> Vector:
    return splat(1, 64) if noise is None else load(noise.variances, index, 64)


@inlined
def _butterfly(group: Group, low: int, high: int) -> Vector:
    """Leave the sum of two blocks in place of the first, and return their difference."""
    a, b = load(group, low, 64), load(group, high, 64)
    store(group, low, a + b)
    return a - b


@inlined
def _wiener(coefficient: Vector, variance: float) -> Vector:
    power = coefficient * coefficient
    return power / (power + variance)


@inlined
def _inverse_haar(group: Group, size: int) -> None:
    blocks = size
    while blocks > 1:
        for low in range(0, 64 * size, 64 * blocks):
            high = low + 32 * blocks
            store(group, high, _butterfly(group, low, high))
        blocks //= 2
