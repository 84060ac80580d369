"""A non-local estimate, after the second step of NL-Ridge.

Herbreteau and Kervrann, "Towards a unified view of unsupervised non-local methods for image
denoising: the NL-Ridge approach", ICIP 2022.
"""

import numpy as np
from numpy.typing import NDArray

from denoisebench import kernel
from denoisebench_plugins.denoisers.qmap_vq.cells import Floats
from denoisebench_plugins.denoisers.qmap_vq.patches import AREA, add_patch, load_patch
from denoisebench_plugins.support.imaging.colour import Plane, Planes
from denoisebench_plugins.support.imaging.matching import match_blocks, pad_to_grid
from denoisebench_plugins.support.imaging.simd import (
    aligned_zeros,
    inlined,
    load,
    splat,
    store,
    total,
)

GROUP = 32
STEP = 4
_IDENTITY = np.eye(GROUP, dtype=np.float32)
_PROFILE = np.pad(np.kaiser(6, 2.0), 1).astype(np.float32)
_WINDOW = np.outer(_PROFILE, _PROFILE)
"""A patch is the middle 6×6 pixels of a matched 8×8 block."""


def ridge_stage(
    noisy: Planes,
    pilot: Planes,
    *,
    variance: float,
    shift: int = 0,
    nearest: int = GROUP,
    radius: int,
    thinning: int = 1,
) -> Planes:
    """Estimate each patch as a combination of the noisy patches that resemble it in `pilot`.

    Args:
        noisy: The planes to filter.
        pilot: An estimate of them. The groups come from its first plane.
        variance: The noise variance that the weights are chosen for.
        shift: Moves the grid of reference patches up and to the left.
        nearest: How many patches of each group to estimate; a multiple of 4.
        radius: That of `match_blocks`, as is `thinning`.
    """
    _, height, width = noisy.shape
    margin = 1 + shift
    noisy, pilot = (pad_to_grid(planes, STEP, margin=margin) for planes in (noisy, pilot))
    groups, _ = match_blocks(pilot[0], step=STEP, radius=radius, count=GROUP, thinning=thinning)
    rows, columns = np.nonzero(_WINDOW)
    sums, weights = np.zeros((2, *noisy.shape), np.float32)
    for channel in range(len(noisy)):
        _combine(
            noisy[channel],
            pilot[channel],
            groups.reshape(-1, GROUP),
            nearest,
            rows * noisy.shape[2] + columns,
            variance * len(rows),
            aligned_zeros(len(rows), GROUP),
            aligned_zeros(GROUP, GROUP),
            aligned_zeros(GROUP, AREA),
            sums[channel],
            weights[channel],
        )
    for axis in (1, 2):
        weights = np.sum([p * np.roll(weights, i, axis) for i, p in enumerate(_PROFILE) if p], 0)
    inside = np.s_[:, margin : margin + height, margin : margin + width]
    estimate: Planes = sums[inside] / weights[inside]
    return estimate


@kernel(_nrt=False)
def _combine(
    noisy: Plane,
    pilot: Plane,
    groups: NDArray[np.int32],
    nearest: int,
    offsets: NDArray[np.int64],
    penalty: float,
    guides: Floats,
    matrix: Floats,
    patches: Floats,
    sums: Plane,
    weights: Plane,
) -> None:
    """Add up `Θ Y` over the groups, where Θ minimises `‖Θ X − X‖² + penalty ‖Θ‖²`.

    The rows of X and Y are a group's pilot and noisy patches, less the mean of X. The solution is
    `Θ = I − penalty (X Xᵀ + penalty I)⁻¹`. A patch counts for less the more noise it lets through.
    Its weight is added at its corner alone.
    """
    width = noisy.shape[1]
    for group in range(len(groups)):
        level = splat(0, GROUP)
        for member in range(GROUP):
            for pixel in range(len(offsets)):
                guides[pixel, member] = pilot.flat[
                    np.uint64(groups[group, member] + offsets[pixel])
                ]
        for pixel in range(len(offsets)):
            level += load(guides, pixel * GROUP, GROUP)
        mean = total(level) / np.float32(guides.size)
        energy = splat(0, GROUP)
        for pixel in range(len(offsets)):
            values = load(guides, pixel * GROUP, GROUP) - mean
            store(guides, pixel * GROUP, values)
            energy += values * values
        # The second term keeps the matrix invertible in float32, however slight the noise.
        _gram(guides, penalty + 1e-6 * total(energy), matrix)
        _invert(matrix, nearest)
        for member in range(GROUP):
            store(patches, member * AREA, load_patch(noisy, groups[group, member], width) - mean)
        for member in range(nearest):
            theta = load(_IDENTITY, member * GROUP, GROUP)
            store(matrix, member * GROUP, theta - penalty * load(matrix, member * GROUP, GROUP))
        for first in range(0, nearest, 4):
            a = b = c = d = splat(mean, AREA)
            for member in range(GROUP):
                patch = load(patches, member * AREA, AREA)
                a += matrix[first, member] * patch
                b += matrix[first + 1, member] * patch
                c += matrix[first + 2, member] * patch
                d += matrix[first + 3, member] * patch
            for member, estimate in ((first, a), (first + 1, b), (first + 2, c), (first + 3, d)):
                theta, corner = load(matrix, member * GROUP, GROUP), groups[group, member]
                weight = 1 / (total(theta * theta) + 1 / GROUP)
                add_patch(sums, corner, width, load(_WINDOW, 0, AREA) * weight * estimate)
                weights.flat[np.uint64(corner)] += weight


@inlined
def _gram(columns: Floats, diagonal: float, matrix: Floats) -> None:
    """`matrix[:] = columns.T @ columns + diagonal * I`."""
    for first in range(0, GROUP, 4):
        a = b = c = d = splat(0, GROUP)
        for pixel in range(len(columns)):
            values = load(columns, pixel * GROUP, GROUP)
            a += columns[pixel, first] * values
            b += columns[pixel, first + 1] * values
            c += columns[pixel, first + 2] * values
            d += columns[pixel, first + 3] * values
        for row, sums in ((first, a), (first + 1, b), (first + 2, c), (first + 3, d)):
            store(matrix, row * GROUP, sums + diagonal * load(_IDENTITY, row * GROUP, GROUP))


@inlined
def _invert(matrix: Floats, wanted: int) -> None:
    """Leave the first `wanted` rows of the inverse in place, by Gauss-Jordan elimination.

    A positive definite matrix needs no pivoting. Another row is done with once it has been the
    pivot, so those go first.
    """
    for pivot in range(GROUP - 1, -1, -1):
        unit = load(_IDENTITY, pivot * GROUP, GROUP)
        others = 1 - unit
        scaled = (load(matrix, pivot * GROUP, GROUP) * others + unit) / matrix[pivot, pivot]
        for row in range(max(pivot, wanted) - 1, -1, -1):
            kept = load(matrix, row * GROUP, GROUP) * others
            store(matrix, row * GROUP, kept - matrix[np.uintp(row), np.uintp(pivot)] * scaled)
        store(matrix, pivot * GROUP, scaled)
