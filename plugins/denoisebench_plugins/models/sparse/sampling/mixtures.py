"""Each innovation as impulses with Gaussian amplitudes of several kinds, over Gaussian noise.

Given where the impulses are and of which kind, the process is then linear and Gaussian.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.models.sparse.innovations import AlphaStable, Impulsive

STABLE_RATE = 2.0
"""The largest impulses of stable noise are sampled, this many to a step on average."""

_LOG_STEP = 1.0
"""Between successive variances. The trapezoid rule in their logarithm converges exponentially."""


class Mixture(NamedTuple):
    """For each kind of impulse, its rate and the mean and variance of its amplitude.

    Neighbouring kinds are alike.
    """

    rates: FloatArray
    means: FloatArray
    variances: FloatArray
    background: float = 0.0
    """The variance of the Gaussian noise's integral over one step."""


def mixture_of(innovation: Impulsive, largest: float) -> Mixture:
    """In units of the innovation's scale. Stable impulses reach at least the size `largest`."""
    if isinstance(innovation, AlphaStable):
        return _stable(innovation.alpha, largest)
    match innovation.amplitude:
        case "gaussian":
            shares, means, variances = np.ones(1), np.zeros(1), np.ones(1)
        case "laplace":  # It is Gaussian with an exponential variance (Andrews and Mallows, 1974).
            variances = np.exp(np.arange(-9, 4, _LOG_STEP))
            shares, means = variances * np.exp(-variances), np.zeros(variances.size)
        case "uniform":
            shares, means, variances = _uniform()
    return Mixture(innovation.rate * shares / shares.sum(), means, variances)


def _stable(alpha: float, largest: float) -> Mixture:
    """|ω|^α is the integral of 1 − exp(−vω²/2) against a power of the variance v.

    The countless impulses below the least variance become Gaussian noise of the same power
    (Asmussen and Rosiński, 2001).
    """
    half = alpha / 2
    rising, falling = math.expm1((1 - half) * _LOG_STEP), -math.expm1(-half * _LOG_STEP)
    first_rate = STABLE_RATE * falling
    log_least = math.log(2) + math.log(_LOG_STEP * half / math.gamma(1 - half) / first_rate) / half
    steps = np.arange(0, 2 * math.log(max(largest, 1)) + 12 - log_least, _LOG_STEP)
    variances = np.exp(log_least + steps)
    background = first_rate * variances[0] / rising
    return Mixture(first_rate * np.exp(-half * steps), np.zeros(steps.size), variances, background)


@cache
def _uniform() -> tuple[FloatArray, FloatArray, FloatArray]:
    """The uniform law, fitted by Gaussians that narrow towards its two edges."""
    from scipy.optimize import nnls

    depths = np.geomspace(1, 0.002, 16)
    means, widths = 1 - depths, 0.33 * depths
    means, widths = np.append(-means[:0:-1], means), np.append(widths[:0:-1], widths)
    points = np.linspace(-1.5, 1.5, 6000)
    bells = np.exp(-(((points[:, None] - means) / widths) ** 2) / 2) / widths
    shares = nnls(bells, 1.0 * (np.abs(points) < 1))[0]
    used = shares > 0
    return shares[used], 3**0.5 * means[used], 3 * widths[used] ** 2
