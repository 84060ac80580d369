"""Learn one stage by least squares: first its tree, then a filter for each cell."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from denoisebench_plugins.denoisers.qmap_vq.cells import Floats, read_contexts
from denoisebench_plugins.denoisers.qmap_vq.patches import AREA
from denoisebench_plugins.denoisers.qmap_vq.splitting import grow_tree
from denoisebench_plugins.denoisers.qmap_vq.stage import (
    Partition,
    Stage,
    apply_stage,
    grid,
    partition,
    stack,
)
from denoisebench_plugins.support.imaging.colour import Planes

MAX_DEPTH = 7

_PATCHES_PER_CELL = 50_000
"""The fewest that justify a cell; less data gets a shallower tree."""
_STEP = 2
_RIDGE = 20.0
_OVERSHOOT = 2.0
"""Overlapping patches dilute each other's corrections, so the second fit is applied twice over."""
_CHUNK = 8192


def learn_stage(
    inputs: Sequence[Planes], clean: Planes, rng: np.random.Generator
) -> tuple[Stage, Floats]:
    """Learn to estimate `clean` from `inputs`; also give the spread of each cell's contexts."""
    planes = stack([*inputs, clean])
    corners = grid(planes, _STEP)
    # PSNR is a logarithm, so an image's error counts for more the smaller it already is.
    gains = np.maximum(np.mean((inputs[0] - clean) ** 2, axis=(1, 2)), 0.02) ** -0.5
    gains /= gains.mean()
    depth = int(np.clip(np.log2(len(corners) / _PATCHES_PER_CELL), 0, MAX_DEPTH))
    tree = grow_tree(planes, rng.permutation(corners), gains, depth=depth)
    patches = partition(planes, corners, tree)
    filters, spreads = _fit_filters(planes, patches, gains)
    # Those filters are the best for lone patches. Fit what the average of the patches still lacks.
    for image in range(len(clean)):
        own = [each[image : image + 1] for each in inputs]
        lack = clean[image] - apply_stage(Stage(tree, filters), own, step=_STEP)
        planes[image, -1] = stack([own[0] + lack])[0, 0]
    filters += _OVERSHOOT * _fit_filters(planes, patches, gains)[0]
    return Stage(tree, filters), spreads


def _fit_filters(planes: Floats, patches: Partition, gains: Floats) -> tuple[Floats, Floats]:
    """In each cell, regress the last input's part of the context on the rest."""
    corners, poses, bounds = patches
    size = planes.shape[1] * AREA
    moments = np.zeros((len(bounds) - 1, size, size))
    for cell, (start, stop) in enumerate(pairwise(bounds)):
        for first in range(start, stop, _CHUNK):
            chunk = slice(first, min(first + _CHUNK, stop))
            contexts = np.empty((len(corners[chunk]), size), np.float32)
            read_contexts(planes, corners[chunk], poses[chunk], contexts)
            contexts *= gains[corners[chunk] // planes[0].size, np.newaxis]
            moments[cell] += contexts.T @ contexts
    gram, cross = moments[:, :-AREA, :-AREA], moments[:, :-AREA, -AREA:]
    filters = np.linalg.solve(gram + _RIDGE * np.eye(size - AREA), cross)
    spreads = np.sqrt(gram.diagonal(axis1=1, axis2=2) / (np.diff(bounds)[:, np.newaxis] + 1))
    return filters.astype(np.float32), spreads.astype(np.float32)
