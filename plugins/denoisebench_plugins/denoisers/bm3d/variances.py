"""The variance of correlated noise in each coefficient of a group of blocks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.block_noise import block_covariances
from denoisebench_plugins.support.imaging.covariance import LEAST_VARIANCE
from denoisebench_plugins.support.imaging.matching import BLOCK, MAX_RADIUS
from denoisebench_plugins.support.imaging.simd import (
    aligned_zeros,
    inlined,
    load,
    maximum,
    splat,
    store,
)
from denoisebench_plugins.support.imaging.transforms import Eight


class GroupNoise(NamedTuple):
    """One plane's noise, and room to work out its variances in one group after another."""

    covariances: NDArray[np.float32]
    """From `block_covariances`. Its rim stands for all blocks that lie further apart."""
    places: NDArray[np.int64]
    """The row and the column of each block."""
    variances: NDArray[np.float32]
    """Laid out as the group's coefficients are."""


def group_noise(
    covariance: FloatArray, transform: Callable[[Eight], Eight], count: int
) -> GroupNoise:
    """Prepare for groups of up to `count` blocks, in a plane whose pixels have this covariance."""
    reach = [min(size // 2 + BLOCK, 2 * MAX_RADIUS) for size in covariance.shape]
    table = block_covariances(covariance, transform, reach)
    return GroupNoise(table, np.zeros((2, count), np.int64), aligned_zeros(count, 64))


@inlined
def find_variances(noise: GroupNoise, corners: NDArray[np.int32], size: int, width: int) -> None:
    """Write the variance of each coefficient of a group's orthonormal Haar transform.

    Var(a ± b) = Var a + Var b ± 2 Cov(a, b), and the covariance of two sums of blocks is the sum
    over their pairs. These are the exact variances of Mäkinen, Azzari and Foi (2020).
    """
    covariances, places, variances = noise
    rows, columns, _ = covariances.shape
    for member in range(size):
        places[0, member], places[1, member] = divmod(np.uint32(corners[member]), np.uint32(width))
        store(variances, 64 * member, load(covariances, 64 * (rows * columns // 2), 64))
    half = 1
    while half < size:
        for low in range(0, size, 2 * half):
            high = low + half
            pairs = splat(0, 64)
            for a in range(low, high):
                for b in range(high, high + half):
                    row = min(max(rows // 2 + places[0, a] - places[0, b], 0), rows - 1)
                    column = min(max(columns // 2 + places[1, a] - places[1, b], 0), columns - 1)
                    pairs += load(covariances, 64 * (row * columns + column), 64)
            shared = pairs * (1 / half)
            mean = 0.5 * (load(variances, 64 * low, 64) + load(variances, 64 * high, 64))
            store(variances, 64 * low, maximum(mean + shared, LEAST_VARIANCE))
            store(variances, 64 * high, maximum(mean - shared, LEAST_VARIANCE))
        half *= 2
