"""Correlated noise, as the coefficients of 8×8 blocks see it."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.covariance import at_lags
from denoisebench_plugins.support.imaging.simd import aligned_zeros
from denoisebench_plugins.support.imaging.transforms import Eight, matrix_of


def block_covariances(
    covariance: FloatArray, transform: Callable[[Eight], Eight], reach: Sequence[int]
) -> NDArray[np.float32]:
    """The covariance between the same coefficient of two blocks, by how far apart they lie.

    Args:
        covariance: That of one plane's pixels.
        transform: The blocks' transform along each axis.
        reach: The greatest distance down and across.

    Returns:
        An array indexed by `[reach[0] + down, reach[1] + across, coefficient]`, with the 64
        coefficients in the order of `load_block`.
    """
    responses = np.array([np.correlate(row, row, "full") for row in matrix_of(transform)])
    lags = at_lags(covariance[np.newaxis], [side + 7 for side in reach])[0]
    vertical = sliding_window_view(lags, 15, axis=0) @ responses.T
    both = responses @ sliding_window_view(vertical, 15, axis=1).swapaxes(2, 3)
    table = aligned_zeros(*both.shape[:2], 64)
    table[:] = both.reshape(table.shape)
    return table
