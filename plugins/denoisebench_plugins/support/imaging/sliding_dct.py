"""Hard thresholding in the DCT of every 8×8 block."""

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.support.imaging.block_noise import block_covariances
from denoisebench_plugins.support.imaging.colour import Plane, Planes
from denoisebench_plugins.support.imaging.covariance import LEAST_VARIANCE, Covariance
from denoisebench_plugins.support.imaging.simd import aligned_zeros, load, maximum, store, total
from denoisebench_plugins.support.imaging.spectra import (
    BLOCK_MEAN,
    Columns,
    add_block,
    average,
    blank_columns,
    column_spectra,
    load_block,
    store_block,
)
from denoisebench_plugins.support.imaging.transforms import dct, inverse_dct


def threshold_blocks(
    noisy: Planes, covariance: Covariance | None = None, *, threshold: float
) -> Planes:
    """Denoise each plane on its own. The borders are mirrored. With no `covariance`, σ is 1."""
    estimate = np.empty_like(noisy)
    for channel, plane in enumerate(noisy):
        padded = np.pad(plane, 7, mode="symmetric")
        columns, sums = blank_columns(2, padded)
        column_spectra(padded, dct, out=columns)
        weights = aligned_zeros(*sums.shape[:2])
        variances = np.ones(64, np.float32)
        if covariance is not None:
            own = block_covariances(covariance[channel], dct, (0, 0)).ravel()
            variances = np.maximum(own, LEAST_VARIANCE)
        _threshold(columns, np.float32(threshold), variances, aligned_zeros(64), sums, weights)
        estimate[channel] = average(sums, weights, inverse_dct)[7:-7, 7:-7]
    return estimate


@kernel(_nrt=False)
def _threshold(
    noisy: Columns,
    threshold: np.float32,
    variances: NDArray[np.float32],
    block: NDArray[np.float32],
    sums: Columns,
    weights: Plane,
) -> None:
    """Give each block's coefficients c the u that minimises `‖c − u‖² + threshold² ‖u‖₀`.

    Each coefficient is in units of its own deviation, and the block's mean is free. A block counts
    by the inverse of the variance that it keeps.
    """
    variance = load(variances, 0, 64)
    cutoff = threshold * threshold * variance
    height, width = weights.shape
    for y in range(height):
        for corner in range(y * width, (y + 1) * width - 7):
            store_block(block, 0, dct(load_block(noisy, 8 * corner)))
            spectrum = load(block, 0, 64)
            kept = maximum(spectrum * spectrum > cutoff, load(BLOCK_MEAN, 0, 64))
            store(block, 0, kept * spectrum)
            weight = 1 / total(kept * variance)
            add_block(sums, weights, corner, inverse_dct(load_block(block, 0)), weight)
