"""Cutting and padding a signal or an image to sizes that a network takes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Literal, TypeAlias

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.networks.backend import Shape
from denoisebench_plugins.support.spans import Span, spans

Padding: TypeAlias = Literal["reflect", "edge", "constant"]


@dataclass(frozen=True)
class Tiling:
    """`network` documents all but the first of these."""

    fixed_sides: Shape
    """The length that the network insists on, if any, along each axis."""
    tile: int | None
    overlap: int | None
    multiple: int
    padding: Padding

    def apply(self, denoise: Callable[[FloatArray], FloatArray], values: FloatArray) -> FloatArray:
        """Denoise values whose last axis is the channels, tile by tile."""
        estimate = np.empty(values.shape)
        for tile in product(*map(self._spans, values.shape, self.fixed_sides)):
            read, write, keep = zip(*tile, strict=True)
            part = values[read]
            after = [
                fixed - length if fixed else -length % self.multiple
                for length, fixed in zip(part.shape, self.fixed_sides, strict=False)
            ]
            padded = np.pad(part, [(0, count) for count in (*after, 0)], mode=self.padding)
            # The last span along an axis may reach into the padding.
            estimate[write] = denoise(padded)[tuple(map(slice, part.shape))][keep]
        return estimate

    def _spans(self, length: int, fixed: int | None) -> list[Span]:
        tile, step = fixed or self.tile, self.multiple
        if tile is None or length <= (fixed or tile // step * step):
            return spans(length, length, 0)
        overlap = tile // 8 if self.overlap is None else self.overlap
        overlap += -overlap % step
        if (side := (tile - 2 * overlap) // step * step) < 1:
            raise InputError(
                f"a tile of {tile} leaves no room for an overlap of {overlap} each side"
            )
        return spans(length, side, overlap, step)
