"""Hard thresholding in the DCT of every 8×8 block."""

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.support.imaging.colour import Plane, Planes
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


def threshold_blocks(noisy: Planes, *, threshold: float) -> Planes:
    """Denoise each plane on its own. The borders are mirrored."""
    estimate = np.empty_like(noisy)
    for channel, plane in enumerate(noisy):
        padded = np.pad(plane, 7, mode="symmetric")
        columns, sums = blank_columns(2, padded)
        column_spectra(padded, dct, out=columns)
        weights = aligned_zeros(*sums.shape[:2])
        _threshold(columns, np.float32(threshold), aligned_zeros(64), sums, weights)
        estimate[channel] = average(sums, weights, inverse_dct)[7:-7, 7:-7]
    return estimate


@kernel(_nrt=False)
def _threshold(
    noisy: Columns, threshold: np.float32, block: NDArray[np.float32], sums: Columns, weights: Plane
) -> None:
    """Give each block's coefficients c the u that minimises `‖c − u‖² + threshold² ‖u‖₀`.

    The block's mean is free. A block counts by the inverse of the number of coefficients it keeps.
    """
    height, width = weights.shape
    for y in range(height):
        for corner in range(y * width, (y + 1) * width - 7):
            store_block(block, 0, dct(load_block(noisy, 8 * corner)))
            spectrum = load(block, 0, 64)
            kept = maximum(spectrum * spectrum > threshold * threshold, load(BLOCK_MEAN, 0, 64))
            store(block, 0, kept * spectrum)
            add_block(sums, weights, corner, inverse_dct(load_block(block, 0)), 1 / total(kept))
