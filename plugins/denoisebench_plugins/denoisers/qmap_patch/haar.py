"""From a plane to the Haar coefficients of all its 4×4 patches, and back."""

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.denoisers.qmap_patch.prior import BASIS, DEPTH
from denoisebench_plugins.support.imaging.colour import Plane
from denoisebench_plugins.support.imaging.simd import aligned_zeros, load, splat, store, total

SIDE = 4
AREA = SIDE * SIDE
MARGIN = SIDE - 1

_PIXELS = np.ascontiguousarray(BASIS.T)
"""What each pixel of a patch adds to its coefficients."""
_FINEST = np.array([DEPTH <= j < AREA - 1 for j in range(AREA)], np.float32)


def analyse(plane: Plane) -> NDArray[np.float32]:
    """The coefficients of each patch that overlaps the plane, by the patch's row and column."""
    coefficients = aligned_zeros(*np.add(plane.shape, MARGIN), AREA)
    _analyse(np.pad(plane, MARGIN, mode="symmetric"), coefficients)
    return coefficients


def synthesise(coefficients: NDArray[np.float32], *, floor: float) -> Plane:
    """Average the patches. This overwrites `coefficients`.

    The three finest of a patch are scaled by `1 − floor / energy`, or zeroed if that is negative.
    """
    plane = np.empty(np.subtract(coefficients.shape[:2], MARGIN), np.float32)
    _to_pixels(coefficients.reshape(-1, AREA), floor)
    _average(coefficients, plane)
    return plane


@kernel(_nrt=False)
def _analyse(padded: Plane, coefficients: NDArray[np.float32]) -> None:
    rows, columns, _ = coefficients.shape
    for row in range(rows):
        for column in range(columns):
            sums = splat(0, AREA)
            for i in range(SIDE):
                for j in range(SIDE):
                    sums += padded[row + i, column + j] * load(_PIXELS, (i * SIDE + j) * AREA, AREA)
            store(coefficients, (row * columns + column) * AREA, sums)


@kernel(_nrt=False)
def _to_pixels(patches: NDArray[np.float32], floor: float) -> None:
    for patch in range(len(patches)):
        coefficients = load(patches, patch * AREA, AREA)
        finest = coefficients * load(_FINEST, 0, AREA)
        loss = floor / max(total(finest * finest), floor)
        store(patches, patch * AREA, coefficients - loss * finest)
    for patch in range(len(patches)):
        pixels = splat(0, AREA)
        for j in range(AREA):
            pixels += patches[patch, j] * load(BASIS, j * AREA, AREA)
        store(patches, patch * AREA, pixels)


@kernel(_nrt=False)
def _average(patches: NDArray[np.float32], plane: Plane) -> None:
    for row in range(plane.shape[0]):
        for column in range(plane.shape[1]):
            sums = np.float32(0)
            for i in range(SIDE):
                for j in range(SIDE):
                    sums += patches[row + i, column + j, AREA - 1 - i * SIDE - j]
            plane[row, column] = sums / AREA
