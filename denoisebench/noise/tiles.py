"""Cutting a bounded number of small pieces from a signal or an image."""

from dataclasses import dataclass
from math import ceil, prod

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from denoisebench.api.arrays import FloatArray

OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
"""An orthonormal change from red, green and blue to brightness and two colour differences."""


def cut_tiles(y: FloatArray, side: int, *, limit: int, least_step: int) -> FloatArray:
    """About `limit` tiles at most, spread evenly, with the axes (tile, colour, *position)."""
    axes = min(y.ndim, 2)
    planes = y if y.ndim == 3 else y[..., None]
    if min(y.shape[:axes]) < side:
        return np.empty((0, planes.shape[-1], *[side] * axes))
    windows = sliding_window_view(planes, (side,) * axes, tuple(range(axes)))
    places = windows.shape[:axes]
    # An odd step does not fall in with JPEG's blocks or a sensor's mosaic.
    step = max(least_step, ceil((prod(places) / limit) ** (1 / axes))) | 1
    chosen = windows[(slice(None, None, step),) * axes]
    tiles = chosen.reshape(-1, *windows.shape[axes:])
    return tiles[:: ceil(len(tiles) / (2 * limit))]  # a long, thin image has more


def to_opponent(tiles: FloatArray) -> FloatArray:
    """Colour tiles in the `OPPONENT` planes, and others as they are."""
    if tiles.shape[1] == 1:
        return tiles
    return np.asarray(OPPONENT @ tiles.reshape(len(tiles), 3, -1)).reshape(tiles.shape)


@dataclass(frozen=True)
class Levels:
    """The values that the data takes, as far as a sample of it shows."""

    step: float
    """The gap between neighbouring values if the data is quantised, or else 0."""
    floor: float
    ceiling: float
    """The values at which samples pile up because they were clipped; infinite if none do."""

    @classmethod
    def of(cls, samples: FloatArray) -> "Levels":
        values, counts = np.unique(samples, return_counts=True)
        gaps = np.diff(values)
        is_quantised = 0 < len(gaps) < counts.sum() / 4 and np.allclose(
            gaps / gaps.min(), np.rint(gaps / gaps.min()), rtol=0, atol=0.05
        )
        is_piled = counts > 3 + counts.sum() / 2000
        return cls(
            step=float(gaps.min()) if is_quantised else 0.0,
            floor=values[0] if is_piled[0] else -np.inf,
            ceiling=values[-1] if is_piled[-1] else np.inf,
        )

    def are_clipped(self, tiles: FloatArray) -> NDArray[np.bool_]:
        """For each tile, whether clipping has taken a noticeable part of its noise."""
        at_an_end = (tiles <= self.floor) | (tiles >= self.ceiling)
        return np.asarray(at_an_end.mean(axis=tuple(range(1, tiles.ndim))) > 0.05)
