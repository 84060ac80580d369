"""The spectrum of the tiles that hold the least of anything but noise."""

import numpy as np

from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.noise import fourier
from denoisebench.noise.fourier import LOWEST
from denoisebench.noise.tiles import to_opponent

HIGH_PASS = 0.6
"""Detail only adds power, so a band this far below the top one cannot hold white noise."""

# How many times as loud as their mean an image's quiet tiles may be.
_STRICT, _LENIENT = 1.3, 1.7
# An image is plain if the lenient limit keeps this share of it, and little more power.
_PLAIN_SHARE, _PLAIN_RATIO = 0.4, 1.5
_LEAST_SHARE = 0.03
_LEAST_TILES = 12
_TINY = 1e-40  # far below the power of rounding errors, in a survey's unit


class Spectrum:
    """The power of tiles at each frequency, in opponent planes if they have colour.

    Frequencies are in cycles to a tile, and white noise of variance 1 has a power of 1.
    """

    def __init__(self, tiles: FloatArray) -> None:
        self.side, self.axes = tiles.shape[-1], tiles.ndim - 2
        self.radius: FloatArray = np.linalg.norm(fourier.frequencies(self.side, self.axes), axis=0)
        """The frequency of each coefficient, whatever its direction."""
        planes = to_opponent(tiles)
        self.coefficients = fourier.transform(planes)
        self.powers = self.coefficients.real**2 + self.coefficients.imag**2 + _TINY
        """The axes are (tile, plane, coefficient)."""
        self.is_quiet = self._find_quiet()
        self.power: FloatArray = self.powers[self.is_quiet].mean(axis=0)
        """The mean of `powers` over the quiet tiles."""
        self._quiet_brightness = planes[self.is_quiet, 0]

    def weights(self, low: float, high: float = np.inf) -> FloatArray:
        """Weights that average the coefficients from one frequency up to another."""
        is_inside = (low <= self.radius) & (self.radius < high)
        return np.asarray(is_inside / is_inside.sum())

    def band(self, low: float, high: float = np.inf) -> FloatArray:
        """Each plane's mean power in the quiet tiles, from one frequency up to another."""
        return self.power @ self.weights(low, high)

    def moment(self, order: int, lag: int, *, margin: int = 0) -> FloatArray:
        """Along each axis, a standardised moment of the quiet tiles' second differences.

        For Gaussian noise, order 3 gives 0 and order 4 gives 3. A `margin` of samples is left out
        at each end: the window hides a jump there, so its tile passes for quiet.
        """
        moments = []
        for axis in range(1, 1 + self.axes):
            lines = np.moveaxis(self._quiet_brightness, axis, 1)[:, margin : self.side - margin]
            bends = lines[:, 2 * lag :] + lines[:, : -2 * lag] - 2 * lines[:, lag:-lag]
            bends = bends.reshape(len(lines), -1)
            bends /= np.sqrt(np.mean(bends**2, axis=1, keepdims=True) + _TINY)
            moments.append(np.mean(bends**2 * bends ** (order - 2)))
        return np.array(moments)

    def _find_quiet(self) -> Mask:
        """The tiles whose loudness chance explains or, in a busy image, the quieter of those.

        The stricter choice keeps out faint texture, but understates the noise that it selects on.
        """
        if self.axes == 1:
            emphasis = (self.radius >= LOWEST) / np.sqrt(np.maximum(self.radius, 1))
            emphasis /= emphasis.sum()
            return self._no_louder_than(1 + 2 * np.sqrt(2 * np.sum(emphasis**2)), emphasis)
        # An image's detail shows most at low frequencies.
        emphasis = (self.weights(LOWEST, 3) + self.weights(3, 5)) / 2
        strict = self._no_louder_than(_STRICT, emphasis)
        lenient = self._no_louder_than(_LENIENT, emphasis)
        low = [self.powers[chosen, 0].mean(axis=0) @ emphasis for chosen in (strict, lenient)]
        is_plain = lenient.mean() > _PLAIN_SHARE and low[1] < _PLAIN_RATIO * low[0]
        return lenient if is_plain else strict

    def _no_louder_than(self, limit: float, emphasis: FloatArray) -> Mask:
        """Drop tiles until none has over `limit` times the mean power of those that are left."""
        powers = self.powers[:, 0]
        least = min(len(powers), max(_LEAST_TILES, int(_LEAST_SHARE * len(powers))))
        typical = np.median(powers[:: len(powers) // 200 + 1], axis=0)
        for _ in range(5):
            loudness = powers @ (emphasis / typical)
            is_quiet: Mask = loudness <= max(limit, np.sort(loudness)[least - 1])
            typical = powers[is_quiet].mean(axis=0)
        return is_quiet


def decibels(power: float, reference: float) -> float:
    """How far one power lies above another."""
    return float(10 * np.log10((power + _TINY) / (reference + _TINY)))
