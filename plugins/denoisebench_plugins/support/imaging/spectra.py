"""Filter overlapping 8×8 blocks in a separable transform, and average the results.

Blocks share their columns, so the vertical half of the transform is done once for the whole image:
`columns[y, x]` is the spectrum of the eight pixels from `(y, x)` down. A block is then 64 adjacent
numbers, and the horizontal half is arithmetic on eight vectors, with no transposition. Estimates
are summed in the same form, and the vertical half is undone once, at the end.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.support.imaging.colour import Plane
from denoisebench_plugins.support.imaging.simd import (
    aligned_zeros,
    inlined,
    load,
    splat,
    store,
    total,
)
from denoisebench_plugins.support.imaging.transforms import Eight, matrix_of

Columns: TypeAlias = NDArray[np.float32]
"""Of shape `(height - 7, width, 8)`."""

WINDOW = np.kaiser(8, 2.0).astype(np.float32)
"""Along each axis, how much the pixels of a block count in the average."""

BLOCK_MEAN = np.eye(1, 64, dtype=np.float32)
"""Marks the coefficient that holds a block's mean."""


def blank_columns(count: int, plane: Plane) -> NDArray[np.float32]:
    """Several `Columns` of zeros. Taken as one piece, the memory is reused, not mapped afresh."""
    return aligned_zeros(count, len(plane) - 7, plane.shape[1], 8)


def column_spectra(plane: Plane, transform: Callable[[Eight], Eight], *, out: Columns) -> Columns:
    """The transform of every run of 8 samples down a plane's columns."""
    _transform_columns(plane, matrix_of(transform).T.astype(np.float32, order="C"), out)
    return out


def average(sums: Columns, weights: Plane, inverse: Callable[[Eight], Eight]) -> Plane:
    """Turn what `add_block` has summed into pixels. Some block must cover each of them."""
    plane = np.empty((len(sums) + 7, sums.shape[1]), np.float32)
    basis = (WINDOW[:, np.newaxis] * matrix_of(inverse)).astype(np.float32)
    _average(sums, weights, basis, plane)
    return plane


@inlined
def load_block(array: NDArray[np.float32], index: int) -> Eight:
    """Read the 8×8 block that starts at a flat index."""
    return (
        load(array, index, 8),
        load(array, index + 8, 8),
        load(array, index + 16, 8),
        load(array, index + 24, 8),
        load(array, index + 32, 8),
        load(array, index + 40, 8),
        load(array, index + 48, 8),
        load(array, index + 56, 8),
    )


@inlined
def store_block(array: NDArray[np.float32], index: int, block: Eight) -> None:
    """Write an 8×8 block from a flat index on."""
    for x in range(8):
        store(array, index + 8 * x, block[x])


@inlined
def add_block(sums: Columns, weights: Plane, corner: int, block: Eight, weight: float) -> None:
    """Count the estimate of the block whose first pixel has the flat index `corner`."""
    for x in range(8):
        index = 8 * (corner + x)
        store(sums, index, load(sums, index, 8) + (weight * WINDOW[x]) * block[x])
    store(weights, corner, load(weights, corner, 8) + weight * load(WINDOW, 0, 8))


@kernel(_nrt=False)
def _transform_columns(plane: Plane, responses: NDArray[np.float32], columns: Columns) -> None:
    height, width, _ = columns.shape
    for y in range(height):
        for x in range(width):
            spectrum = splat(0, 8)
            for i in range(8):
                spectrum += plane[y + i, x] * load(responses, 8 * i, 8)
            store(columns, 8 * (y * width + x), spectrum)


@kernel(_nrt=False)
def _average(sums: Columns, weights: Plane, basis: NDArray[np.float32], plane: Plane) -> None:
    height, width = plane.shape
    for y in range(height):
        for x in range(width):
            terms, weight = splat(0, 8), np.float32(0)
            for i in range(8):
                if 0 <= y - i < len(sums):
                    terms += load(sums, 8 * ((y - i) * width + x), 8) * load(basis, 8 * i, 8)
                    weight += weights[y - i, x] * WINDOW[i]
            plane[y, x] = total(terms) / weight
