"""The transform that gives noise one variance throughout, and its unbiased inverse."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import gammaln

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.model import NoiseModel

Transform = Callable[[FloatArray], FloatArray]

_MANY_COUNTS = 100
"""Above this mean, taking counts for Gaussian moves the inverse by under a thousandth of one."""
_ALIKE = 32
"""Neighbouring clean values are summed together, as they need about as many counts."""
_LEAST_DEVIATION = 0.1
"""As a share of σ. A curve that reaches zero would otherwise stretch the data without limit."""

_NODES, _WEIGHTS = hermegauss(32)
_WEIGHTS /= _WEIGHTS.sum()


def stabilising_transform(noise: NoiseModel, share: float = 1.0) -> Transform:
    """The integral of 1 / deviation. It gives a `share` of the noise a deviation of `share`."""
    if noise.curve is None:
        return partial(_anscombe, noise=noise, share=share)
    knots = noise.curve[0]
    values = np.interp(np.arange(0, len(knots) - 0.99, 1 / 32), np.arange(len(knots)), knots)
    variances = np.maximum(noise.variance_at(values), (_LEAST_DEVIATION * noise.sigma) ** 2)
    deviations = np.sqrt(variances)
    # Exact where the variance is linear between two values.
    integral = np.r_[0, np.cumsum(2 * np.diff(values) / (deviations[:-1] + deviations[1:]))]

    def transform(y: FloatArray) -> FloatArray:
        z = np.interp(y, values, integral)
        below, above = y < values[0], y > values[-1]
        z[below] += (y[below] - values[0]) / deviations[0]
        z[above] += (y[above] - values[-1]) / deviations[-1]
        return np.asarray(z)

    return transform


def _anscombe(y: FloatArray, *, noise: NoiseModel, share: float) -> FloatArray:
    """The generalised Anscombe transform of Murtagh, Starck and Bijaoui (1995).

    Below zero, where only read noise reaches, it goes on as a straight line and clips nothing.
    """
    offset = 3 / 8 * share**2 + (noise.read_noise / noise.photon) ** 2
    counts = y / noise.photon
    z = np.maximum(counts, 0)
    counts -= z
    z += offset
    np.sqrt(z, out=z)
    z *= 2
    counts /= np.sqrt(offset)
    z += counts
    return z


def expected_transform(
    transform: Transform, clean: FloatArray, noise: NoiseModel, share: float = 1.0
) -> FloatArray:
    """The mean of `transform(x + share * noise)` for each clean value x.

    A denoiser estimates this mean, not `transform(x)`. So reading it backwards is the exact
    unbiased inverse of Mäkitalo and Foi (2013).
    """
    deviations = np.sqrt(noise.variance_at(clean))[:, np.newaxis]
    means: FloatArray = transform(clean[:, np.newaxis] + share * deviations * _NODES) @ _WEIGHTS
    if noise.curve is None:
        few = np.flatnonzero((clean > 0) & (clean < _MANY_COUNTS * noise.photon))
        for start in range(0, len(few), _ALIKE):
            alike = few[start : start + _ALIKE]
            means[alike] = _sum_over_counts(transform, clean[alike, np.newaxis], noise, share)
    return means


def _sum_over_counts(
    transform: Transform, x: FloatArray, noise: NoiseModel, share: float
) -> FloatArray:
    """For a column of clean values."""
    rates = x / noise.photon
    counts = np.arange(rates.max() + 8 * rates.max() ** 0.5 + 8)
    chances = np.exp(counts * np.log(rates) - rates - gammaln(counts + 1))
    nodes, weights = (_NODES, _WEIGHTS) if noise.read_noise else (np.zeros(1), np.ones(1))
    errors = np.add.outer(noise.photon * counts - x, noise.read_noise * nodes)
    return np.asarray((chances * (transform(x[..., np.newaxis] + share * errors) @ weights)).sum(1))
