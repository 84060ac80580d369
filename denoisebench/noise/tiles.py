"""Cutting a bounded number of small pieces from a signal or an image."""

from math import ceil, prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.api.colours import OPPONENT


def cut_tiles(y: FloatArray, side: int, *, limit: int, least_step: int) -> FloatArray:
    """About `limit` tiles at most, spread evenly, with the axes (tile, colour, *position)."""
    axes = min(y.ndim, 2)
    planes = y if y.ndim == 3 else y[..., None]
    if min(y.shape[:axes]) < side:
        return np.empty((0, planes.shape[-1], *[side] * axes))
    windows = sliding_window_view(planes, (side,) * axes, tuple(range(axes)))
    places = windows.shape[:axes]
    # The second term is for a long, thin image.
    spacing = max((prod(places) / limit) ** (1 / axes), max(places) / limit, least_step)
    # An odd step does not fall in with JPEG's blocks or a sensor's mosaic.
    chosen: FloatArray = windows[(slice(None, None, ceil(spacing) | 1),) * axes]
    return chosen.reshape(-1, *windows.shape[axes:])


def to_opponent(tiles: FloatArray) -> FloatArray:
    """Colour tiles in the `OPPONENT` planes, and others as they are."""
    if tiles.shape[1] == 1:
        return tiles
    colours = tiles.reshape(len(tiles), 3, prod(tiles.shape[2:]))
    return np.asarray(OPPONENT @ colours).reshape(tiles.shape)


def share_in_each(mask: Mask) -> FloatArray:
    """The share of each tile that a mask covers."""
    return np.asarray(mask.mean(axis=tuple(range(1, mask.ndim))))
