"""One learned stage: quantise each patch, apply its cell's linear estimator, and average."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from denoisebench import kernel
from denoisebench_plugins.denoisers.qmap_vq.cells import (
    Floats,
    Integers,
    bell,
    quantise,
    read_context,
)
from denoisebench_plugins.denoisers.qmap_vq.patches import AREA, SIDE, add_patch, turn_back
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.simd import aligned_zeros, load, splat, store, total

MARGIN = 6
WINDOW = bell(2.0)
"""How much the pixels of a patch count in the average."""

_BATCH = 4
_FAMILIAR_ENERGY = AREA * 16.0**2
"""A patch of more contrast, in units of σ, is rare in training."""


class Tree(NamedTuple):
    """A complete binary tree of hyperplanes; see `quantise`."""

    normals: Floats
    thresholds: Floats


class Stage(NamedTuple):
    """A tree that sorts patches into cells, and a linear filter for each cell."""

    tree: Tree
    filters: Floats
    """For each cell, the matrix that takes a context to the error of the pilot's patch."""


class Partition(NamedTuple):
    """Patches, sorted by cell. Those of cell k run from `bounds[k]` to `bounds[k + 1]`."""

    corners: Integers
    poses: Integers
    bounds: Integers


def apply_stage(stage: Stage, inputs: Sequence[Planes], *, step: int) -> Planes:
    """Improve on the pilot `inputs[0]`, from patches that lie `step` pixels apart."""
    planes = stack(inputs)
    corners = grid(planes, step)
    sums = np.zeros_like(planes)
    work = aligned_zeros(_BATCH, stage.filters.shape[1]), aligned_zeros(_BATCH, AREA)
    _estimate(planes, *partition(planes, corners, stage.tree), stage.filters, *work, sums)
    estimate: Planes = sums[:, 0, MARGIN:-MARGIN, MARGIN:-MARGIN]
    rows, columns = (_coverage(size, step) for size in planes.shape[2:])
    return inputs[0] + estimate / np.outer(rows, columns)


def stack(inputs: Sequence[Planes]) -> Floats:
    """Lay the inputs out as the kernels read them, with mirrored margins."""
    margins = [(0, 0), (0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)]
    return np.pad(np.stack(inputs, axis=1), margins, mode="symmetric")


def grid(planes: Floats, step: int) -> Integers:
    """The corners of patches that lie `step` apart and cover every image."""
    images, _, height, width = planes.shape
    corners = np.add.outer(_starts(height, step) * width, _starts(width, step))
    return np.ravel(np.add.outer(np.arange(images) * planes[0].size, corners))


def partition(planes: Floats, corners: Integers, tree: Tree) -> Partition:
    """Sort the patches at these corners into the cells of a tree."""
    poses, cells = np.empty((2, len(corners)), np.int64)
    work = aligned_zeros(8, planes.shape[1] * AREA), aligned_zeros(8, tree.normals.shape[1])
    quantise(planes, corners, *tree, *work, poses, cells)
    order = np.argsort(cells.astype(np.uint16), kind="stable")
    bounds = np.cumsum(np.bincount(cells + 1, minlength=len(tree.normals) + 2))
    return Partition(corners[order], poses[order], bounds)


def _starts(size: int, step: int) -> Integers:
    # The pose looks one pixel beyond the patch.
    return np.arange(2, size - SIDE, step)


@lru_cache(maxsize=64)
def _coverage(size: int, step: int) -> Floats:
    """Along one axis, the sum of the windows over each pixel. The window is separable."""
    profile = np.sqrt(WINDOW.diagonal())
    impulses = np.zeros(size, np.float32)
    impulses[_starts(size, step)] = 1
    return np.asarray(np.convolve(impulses, profile)[MARGIN : size - MARGIN], np.float32)


@kernel(_nrt=False)
def _estimate(
    planes: Floats,
    corners: Integers,
    poses: Integers,
    bounds: Integers,
    filters: Floats,
    contexts: Floats,
    errors: Floats,
    sums: Floats,
) -> None:
    """Add `WINDOW * (context @ filters[cell])` to `sums` at each corner."""
    cells, size, _ = filters.shape
    for cell in range(cells):
        for first in range(bounds[cell], bounds[cell + 1], _BATCH):
            batch = min(_BATCH, bounds[cell + 1] - first)
            for row in range(batch):
                read_context(planes, corners[first + row], poses[first + row], contexts, row * size)
            # Four patches share each load of the matrix.
            a = b = c = d = splat(0, AREA)
            for i in range(size):
                weights = load(filters, (cell * size + i) * AREA, AREA)
                a += contexts[0, i] * weights
                b += contexts[1, i] * weights
                c += contexts[2, i] * weights
                d += contexts[3, i] * weights
            store(errors, 0, a)
            store(errors, AREA, b)
            store(errors, 2 * AREA, c)
            store(errors, 3 * AREA, d)
            for row in range(batch):
                # Where a filter would extrapolate, the noise is slight: fade to the noisy patch.
                pilot = load(contexts, row * size, AREA)
                residual = load(contexts, row * size + AREA, AREA)
                energy = total(pilot * pilot + residual * residual)
                trust = (_FAMILIAR_ENERGY / max(energy, _FAMILIAR_ENERGY)) ** 2
                error = residual + trust * (load(errors, row * AREA, AREA) - residual)
                error = turn_back(error, poses[first + row]) * load(WINDOW, 0, AREA)
                add_patch(sums, corners[first + row], planes.shape[3], error)
