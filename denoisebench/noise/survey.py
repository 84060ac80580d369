"""A bounded sample of noisy data, which every part of the estimate draws on."""

from functools import cached_property

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.patches import SIDE, Patches
from denoisebench.noise.tiles import Levels, cut_tiles, to_opponent

_MAX_PATCHES = 16_000
_PIECE = {1: 1 << 17, 2: 512}


class Survey:
    """Noisy data, and what has been measured of it so far.

    All but `y` is in multiples of `unit`, so that no scale of data overflows or vanishes.
    """

    def __init__(self, y: FloatArray) -> None:
        self.y = y
        self.axes = min(y.ndim, 2)
        """1 for a signal, and 2 for a gray or colour image."""
        # A power of two, so that dividing by it is exact.
        self.unit = float(np.ldexp(0.5, np.frexp(np.abs(self._spread(y)).max())[1]))
        self.values = self._spread(y) / self.unit
        """Single samples from all over the data."""
        self.levels = Levels.of(self.values)

    @staticmethod
    def _spread(y: FloatArray) -> FloatArray:
        # A step that shares no factor with usual sizes meets every colour and column.
        return y.ravel()[:: 30 * (y.size // 1_500_000) + (7 if y.size > 200_000 else 1)]

    def cut(self, side: int, *, limit: int, least_step: int) -> FloatArray:
        """Tiles as `cut_tiles` gives them."""
        return cut_tiles(self.y, side, limit=limit, least_step=least_step) / self.unit

    @cached_property
    def pieces(self) -> FloatArray:
        """A signal as one row or, if it is long, stretches from all along it."""
        side = len(self.y) if len(self.y) <= 1 << 17 else 1024
        return self.cut(side, limit=128, least_step=side)[:, 0]

    @cached_property
    def tiles(self) -> FloatArray:
        """Small tiles that overlap."""
        return self.cut(SIDE[self.axes], limit=_MAX_PATCHES, least_step=3 if self.axes == 2 else 5)

    @cached_property
    def patches(self) -> Patches:
        """A patch for each colour of each tile, blank or not."""
        return Patches.of(self.tiles)

    @cached_property
    def opponent_patches(self) -> Patches:
        """The patches that show white noise whole. Colour differences have the least texture."""
        patches = Patches.of(to_opponent(self.tiles)) if self.y.ndim == 3 else self.patches
        is_noisy = ~patches.are_blank
        is_whole = is_noisy & ~np.repeat(self.levels.are_clipped(self.tiles), self.tiles.shape[1])
        return patches[is_whole if is_whole.sum() > 0.1 * is_noisy.sum() else is_noisy]
