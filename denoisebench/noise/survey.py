"""A bounded sample of noisy data, which every part of the estimate draws on."""

from functools import cached_property

import numpy as np

from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.noise.patches import SIDE, Patches
from denoisebench.noise.tiles import cut_tiles, share_in_each, to_opponent

_MAX_SAMPLES = 100_000
_MAX_PATCHES = 24_000
_CLIPPED_SHARE = 0.05


class Levels:
    """The distinct values among some samples, and what they show of rounding and clipping."""

    def __init__(self, samples: FloatArray) -> None:
        self.values, self.counts = np.unique(samples, return_counts=True)
        gaps = np.diff(self.values)
        self.step = 0.0
        """The gap between neighbouring values if the data is quantised, or else 0."""
        if 0 < len(gaps) < samples.size / 4 and gaps.min() > 1e-9:
            multiples = gaps / gaps.min()
            if np.abs(multiples - np.rint(multiples)).max() < 0.05:
                self.step = float(gaps.min())
        is_piled = self.counts > 3 + samples.size / 2000
        self.floor = self.values[0] if is_piled[0] else -np.inf
        self.ceiling = self.values[-1] if is_piled[-1] else np.inf

    @property
    def may_be_counts(self) -> bool:
        """Whether the values are quantised, and none is negative."""
        return bool(self.step and self.values[0] >= 0)

    def are_clipped(self, tiles: FloatArray) -> Mask:
        """For each tile, whether it touches the floor or ceiling often enough to lose noise."""
        return share_in_each((tiles <= self.floor) | (tiles >= self.ceiling)) > _CLIPPED_SHARE


class Survey:
    """Noisy data, and what has been measured of it so far.

    All but `y` is in multiples of `unit`, so that no scale of data overflows or vanishes.
    """

    def __init__(self, y: FloatArray) -> None:
        is_one_line = y.ndim == 2 and 1 in y.shape
        self.y = y.ravel() if is_one_line else y
        self.axes = min(self.y.ndim, 2)
        """1 for a signal, and 2 for a gray or colour image."""
        # A power of two, so that dividing by it is exact.
        self.unit = float(np.ldexp(0.5, np.frexp(max(y.max(), -y.min()))[1]))
        # The step shares no factor with 30, so as to meet every colour and most columns.
        step = 1 if y.size <= 2 * _MAX_SAMPLES else 30 * (y.size // (15 * _MAX_SAMPLES)) + 7
        self.levels = Levels(y.ravel()[::step] / self.unit)

    def cut(self, side: int, *, limit: int, least_step: int) -> FloatArray:
        """Tiles as `cut_tiles` gives them."""
        return cut_tiles(self.y, side, limit=limit, least_step=least_step) / self.unit

    @cached_property
    def tiles(self) -> FloatArray:
        """Overlapping tiles of a patch's size."""
        limit = _MAX_PATCHES // (3 if self.y.ndim == 3 else 1)
        return self.cut(SIDE[self.axes], limit=limit, least_step=SIDE[self.axes] // 3)

    @cached_property
    def patches(self) -> Patches:
        """A patch for each colour of each tile."""
        return Patches.of(self.tiles)

    @cached_property
    def planes(self) -> list[Patches]:
        """For brightness and any colour differences, the patches that show the noise whole."""
        is_whole = ~self.levels.are_clipped(self.tiles) & ~_reach_into_a_mask(self.tiles)
        opponent = to_opponent(self.tiles)
        planes = [Patches.of(opponent[:, [plane]]) for plane in range(opponent.shape[1])]
        return [plane[preferring(is_whole, among=~plane.are_blank)] for plane in planes]


def _reach_into_a_mask(tiles: FloatArray) -> Mask:
    """Whether each tile has one value all along an edge, two samples deep."""
    lines = [np.moveaxis(tiles[:, 0], axis, 1) for axis in range(1, tiles.ndim - 1)]
    edges = [edge for each in lines for edge in (each[:, :2], each[:, -2:])]
    inner = tuple(range(1, tiles.ndim - 1))
    return np.asarray(np.any([np.ptp(edge, axis=inner) == 0 for edge in edges], axis=0))


def preferring(is_better: Mask, *, among: Mask) -> Mask:
    """The better ones, unless too few of them are left to speak for the rest."""
    both = is_better & among
    return both if both.sum() > 0.15 * among.sum() else among
