"""Measuring white noise in the patches that have the least texture.

Patches are chosen by their low frequencies and measured by their high ones. White noise is
independent between the two, so the choice does not bias the measure (Ponomarenko et al., 2007).
The choice and the measure are repeated until they agree (Liu, Tanaka and Okutomi, 2013).
"""

from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
from numpy.typing import NDArray

from denoisebench.api.arrays import FloatArray, Mask

SIDE = {1: 16, 2: 8}
"""A patch's side, by the number of axes."""

_ROUNDING = 1e-28  # the power that floating point alone leaves in values of about 1
_LEAST_PATCHES = 40
_MOST_SPREAD = 2.5
_OVERLAP = 2.5  # this many neighbouring patches tell as much as one that stands alone
# Where texture and detail start, as a sum of a cosine's frequencies along the axes.
_TEXTURE_FROM = 2
_DETAIL_FROM = {1: 8, 2: 11}


@dataclass(frozen=True)
class Quiet:
    """What the quietest of some patches show."""

    variance: float
    error: float
    """The variance's standard error, relative to it."""
    mean: float
    texture: float
    """Their mean power at low frequencies."""
    share: float
    """The share of all patches that look like white noise and nothing else. It is about a half
    if there is nothing else, as chance alone makes the other half look textured."""
    spread: float
    """The variance of their `detail`, relative to what Gaussian noise would give."""

    @property
    def is_even(self) -> bool:
        """Whether their detail varies about as little as Gaussian noise makes it."""
        return self.spread < _MOST_SPREAD


@dataclass(frozen=True)
class Patches:
    """Each patch's mean, and its mean power at low frequencies and at high ones."""

    mean: FloatArray
    texture: FloatArray
    detail: FloatArray
    detail_count: int
    """How many coefficients each `detail` is the mean of."""

    @classmethod
    def of(cls, tiles: FloatArray) -> "Patches":
        """Measure each colour of each tile as a patch of its own."""
        basis, frequency = _dct_basis(tiles.ndim - 2)
        samples = tiles.reshape(-1, len(basis))
        mean = samples.mean(axis=1)
        power = ((samples - mean[:, None]) @ basis.T) ** 2
        is_high = frequency >= _DETAIL_FROM[tiles.ndim - 2]
        is_low = ~is_high & (frequency >= _TEXTURE_FROM)  # a slope is no texture
        texture, detail = (power @ (band / band.sum()) for band in (is_low, is_high))
        return cls(mean, texture, detail, int(is_high.sum()))

    @classmethod
    def joined(cls, parts: "list[Patches]") -> "Patches":
        """All of these patches as one collection."""
        mean, texture, detail = np.hstack([[p.mean, p.texture, p.detail] for p in parts])
        return cls(mean, texture, detail, parts[0].detail_count)

    def __len__(self) -> int:
        return len(self.mean)

    def __getitem__(self, which: Mask | NDArray[np.intp]) -> "Patches":
        return Patches(self.mean[which], self.texture[which], self.detail[which], self.detail_count)

    @property
    def are_blank(self) -> Mask:
        """Which patches hold no noise at all, as in a mask or padding."""
        return self.detail <= _ROUNDING

    def quiet(self) -> Quiet:
        """Drop patches until the rest have no more texture than their own noise explains."""
        ranked = self[np.argsort(self.texture)]
        variances = np.cumsum(ranked.detail) / np.arange(1, len(self) + 1)
        least = min(len(self), max(_LEAST_PATCHES, len(self) // 100))
        explained = np.flatnonzero(ranked.texture <= variances)
        count = max(least, int(explained.max(initial=0)) + 1)
        variance = float(variances[count - 1])
        return Quiet(
            variance,
            error=float(np.sqrt(2 * _OVERLAP / (count * self.detail_count))),
            mean=float(ranked.mean[:count].mean()),
            texture=float(ranked.texture[:count].mean()),
            share=float(np.mean(self.texture <= variance)),
            spread=float(np.var(ranked.detail[:count] / variance)) * self.detail_count / 2,
        )


def detail_of(tiles: FloatArray) -> FloatArray:
    """The coefficients whose mean power is `detail`, with the axes (tile, colour, coefficient)."""
    basis, frequency = _dct_basis(tiles.ndim - 2)
    is_high = frequency >= _DETAIL_FROM[tiles.ndim - 2]
    return tiles.reshape(*tiles.shape[:2], len(basis)) @ basis[is_high].T


@cache
def _dct_basis(axes: int) -> tuple[FloatArray, NDArray[np.intp]]:
    """A row for each orthonormal cosine, and the sum of its frequencies along the axes."""
    index = np.arange(SIDE[axes])
    cosines = np.cos(np.pi * np.outer(index, index + 0.5) / len(index))
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    return reduce(np.kron, [cosines] * axes), np.indices([len(index)] * axes).sum(axis=0).ravel()
