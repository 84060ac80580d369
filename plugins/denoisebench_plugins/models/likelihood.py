"""The likelihood of a clean value, under noise that is independent from sample to sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, NoiseModel

WINDOW = 6.5
"""A clean value is taken to lie within this many deviations of the noisy one."""

_BLUR = 0.01
_MOST_COUNTS = 100
"""Read noise of more photons than this hides the skew of their counts."""
_CHUNK = 256


@dataclass(frozen=True)
class Likelihood:
    """That of photon counts, of Gaussian noise whose variance may vary, or of impulses."""

    noise: NoiseModel

    @classmethod
    def of(cls, noise: NoiseModel, data_range: tuple[float, float] | None) -> Self | None:
        """The likelihood that a noise model states; None if it states none of this kind."""
        ends = noise.ends or data_range
        if noise.correlation is not None:
            return None
        if noise.impulses and (noise.depends_on_signal or not ends):
            return None
        if noise.curve is not None and not noise.curve[1].min() > 0:
            return None
        return cls(replace(noise, ends=ends))

    @property
    def deviation(self) -> float:
        """The typical error of a sample that is not an impulse. It is 0 if those are exact."""
        return self.noise.read_noise if self.noise.impulses else self.noise.sigma

    def resolvable(self, scale: float) -> Self:
        """Exact samples fit on no lattice, so blur those by a small share of the signal's scale."""
        return self if self.deviation else type(self)(replace(self.noise, read_noise=_BLUR * scale))

    def missing(self, y: FloatArray) -> NDArray[np.bool_]:
        """The impulses, which say nothing of the signal."""
        return np.isin(y, self.noise.ends if self.noise.impulses and self.noise.ends else ())

    def bounds(self, y: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Where the clean value of each sample that is not missing must lie."""
        if self.noise.curve is not None:
            reach = WINDOW * np.sqrt(self.noise.curve[1].max())
            return y - reach, y + reach
        photon, variance = self.noise.photon, self._variance(y)
        # The variance grows upwards, so that bound is the root of a quadratic.
        skew = WINDOW**2 * photon / 2
        low = y - WINDOW * np.sqrt(variance)
        high = y + skew + np.sqrt(WINDOW**2 * variance + skew**2)
        return (np.maximum(low, 0), np.maximum(high, skew)) if photon else (low, high)

    def values(self, y: FloatArray, x: FloatArray) -> FloatArray:
        """A row for each noisy value y, proportional to its probability at each clean value x.

        Below zero, that of photon counts is continued smoothly, for interpolation near zero.
        """
        from scipy.special import gammaln, xlogy

        photon, read_noise = self.noise.photon, self.noise.read_noise
        if self.noise.curve is not None or read_noise >= _MOST_COUNTS * photon:
            variance = self._variance(x)
            bells = np.exp(-((y[:, None] - x) ** 2) / (2 * variance))
            return np.asarray(bells * self.deviation / np.sqrt(variance))
        reach = int(np.ceil(WINDOW * read_noise / photon))
        near = np.maximum(np.rint(y / photon)[:, None] + np.arange(-reach, reach + 1), 0)
        counts = np.unique(near)[:, None] if read_noise else near
        rates = x / photon
        chances = np.exp(xlogy(counts, np.abs(rates)) - rates - gammaln(counts + 1))
        chances[:, x < 0] *= (-1) ** counts
        if read_noise:
            chances = np.exp(-(((y[:, None] - photon * counts.T) / read_noise) ** 2) / 2) @ chances
        return np.asarray(chances)

    def table(self, y: FloatArray, x: FloatArray) -> NDArray[np.float32]:
        """`values` for many samples, on ascending x. It is 0 out of bounds, and 1 if missing."""
        table, missing = np.zeros((y.size, x.size), np.float32), self.missing(y)
        table[missing] = 1
        for rows in groups_by_value(y, ~missing):
            low, high = self.bounds(y[rows])
            columns = slice(np.searchsorted(x, low.min()), np.searchsorted(x, high.max(), "right"))
            table[rows, columns] = self.values(y[rows], x[columns])
        return table

    def _variance(self, x: FloatArray) -> FloatArray:
        if self.noise.impulses:
            return np.full(x.shape, self.deviation**2)
        return self.noise.variance_at(x)


def groups_by_value(y: FloatArray, among: NDArray[np.bool_]) -> list[NDArray[np.intp]]:
    """The indices of some samples, in small groups whose values are close."""
    order = np.flatnonzero(among)[np.argsort(y[among])]
    return [order[start : start + _CHUNK] for start in range(0, order.size, _CHUNK)]
