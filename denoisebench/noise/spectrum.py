"""The spectrum of the noise, from the tiles that hold the least of anything else."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from denoisebench.api.arrays import FloatArray
from denoisebench.noise import fourier
from denoisebench.noise.fourier import LOWEST, ComplexArray
from denoisebench.noise.tiles import OPPONENT, to_opponent

_QUIET = 1.3
_LEAST_SHARE = 0.05
_LEAST_TILES = 12
_OUTLIER = 4.0
_ALPHA = 0.0
_GROW = 2.5


@dataclass(frozen=True)
class Spectrum:
    """The transforms of the quiet tiles, which are taken for noise."""

    coefficients: ComplexArray
    """The axes are (tile, opponent plane, coefficient)."""
    side: int
    axes: int
    is_quiet: NDArray[np.bool_]
    """Which of all the tiles these are."""

    @classmethod
    def of(cls, tiles: FloatArray) -> "Spectrum":
        """Keep the tiles that are little louder than the mean of those kept."""
        side, axes = tiles.shape[-1], tiles.ndim - 2
        coefficients = fourier.transform(to_opponent(tiles))
        powers = coefficients.real**2 + coefficients.imag**2
        bands = _bands(side, axes)
        least = min(len(tiles), max(_LEAST_TILES, int(_LEAST_SHARE * len(tiles))))
        typical = np.median(powers[:: len(tiles) // 100 + 1], axis=0)
        for _ in range(6):
            typical += 1e-12 * typical.mean() + np.finfo(float).tiny
            weights = bands.mean(axis=0) / typical / len(typical)
            loudness = powers.reshape(len(tiles), -1) @ weights.ravel()
            is_quiet = loudness <= max(_QUIET, np.sort(loudness)[least - 1])
            typical = powers[is_quiet].mean(axis=0)
        return cls(coefficients[is_quiet], side, axes, is_quiet)

    @cached_property
    def radius(self) -> FloatArray:
        """Each coefficient's frequency, in cycles to a tile."""
        return np.asarray(np.linalg.norm(fourier.frequencies(self.side, self.axes), axis=0))

    @cached_property
    def power(self) -> FloatArray:
        """The noise's variance in each plane at each frequency."""
        power = np.mean(np.abs(self.coefficients) ** 2, axis=0)
        power += 1e-12 * power.mean() + np.finfo(float).tiny
        for plane in power:
            plane[self.radius < LOWEST] = self._extrapolate(plane)
        return np.asarray(power)

    def band(self, low: float, high: float) -> FloatArray:
        """Each plane's mean power from one frequency up to another, in cycles to a tile."""
        return np.asarray(self.power[:, (low <= self.radius) & (self.radius < high)].mean(axis=1))

    def covariance(self) -> FloatArray:
        """The covariance at each lag, between each pair of colours."""
        cross = np.einsum("tif,tjf->ijf", self.coefficients, self.coefficients.conj())
        cross /= len(self.coefficients)
        is_low = self.radius < LOWEST
        cross[..., is_low] = cross[..., ~is_low & (self.radius < 2 * LOWEST)].real.mean(2)[
            ..., None
        ]
        gain = np.sqrt(self.power / np.maximum(cross.diagonal().real.T, np.finfo(float).tiny))
        covariance = fourier.covariance_of(cross * gain * gain[:, None], self.side, self.axes)
        return OPPONENT.T @ covariance @ OPPONENT if len(cross) == 3 else covariance

    def _extrapolate(self, power: FloatArray) -> FloatArray:
        """Continue a spectrum to the lowest frequencies, as a Gaussian bell through the next."""
        along = fourier.frequencies(self.side, self.axes)
        pairs = combinations_with_replacement(along, 2)
        terms = np.column_stack([np.ones(len(power)), *(a * b for a, b in pairs)])
        near = (self.radius >= LOWEST) & (self.radius <= 2 * LOWEST)
        weights = np.sqrt(power[near] / power[near].max())
        fit = np.linalg.lstsq(terms[near] * weights[:, None], np.log(power[near]) * weights)[0]
        ceiling = np.log(_GROW * power[near].max())
        return np.asarray(np.exp(np.minimum(terms[self.radius < LOWEST] @ fit, ceiling)))


def _bands(side: int, axes: int) -> FloatArray:
    """A row of weights for each of five bands, which are equally wide on a log scale."""
    radius = np.linalg.norm(fourier.frequencies(side, axes), axis=0)
    members = np.digitize(radius, np.geomspace(LOWEST, side / 2, 6)[:-1]) == np.c_[1:6]
    return np.asarray(members / members.sum(axis=1, keepdims=True))
