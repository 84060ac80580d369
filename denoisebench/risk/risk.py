"""An estimate of a denoiser's mean squared error, with the errors of that estimate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.api.layouts import spatial_axes

REGIONS = 16
"""The data is cut into this many parts, whose spread shows the chance in an estimate."""
TOO_FEW_SAMPLES = f"an estimate needs at least {REGIONS} samples"

_SHIFT = 19  # samples along each axis, beyond which noise has little in common with itself


@dataclass(frozen=True)
class Risk:
    """What can be said of ‖estimate − clean‖² per sample, without the clean data.

    Three things disturb `mse`. The first is the same for every denoiser and the others nearly so,
    which is why the order of denoisers is far surer than their scores.
    """

    mse: float
    """Unbiased, if the noise is as assumed. So it can be negative."""
    noise_power: float
    """The same for the noisy input."""
    shared_error: float
    """The standard error of a term that all denoisers share, as the noise's power is uncertain."""
    model_error: float
    """How much more is added, if the noise is one standard error stronger than estimated."""
    random_errors: Sequence[float]
    """A simulated error from each region of the data. Their squares add up to a variance.

    All denoisers get the same simulation, so their differences give the variance of a difference.
    """

    @classmethod
    def pooled(cls, risks: Sequence["Risk"], shares: Sequence[float]) -> "Risk":
        """The risk of a whole, from those of its parts and the share of it that each stands for."""

        def mean(name: str) -> Any:
            return np.average([getattr(risk, name) for risk in risks], 0, shares).tolist()

        return cls(**{field.name: mean(field.name) for field in fields(cls)})

    @property
    def positive_mse(self) -> float:
        """The expected error given `mse`, knowing that none is negative. It keeps their order.

        It is `mse` itself, to within 0.01 dB, beyond three times `shared_error`.
        """
        if self.mse >= 8 * self.shared_error:
            return self.mse
        if not self.shared_error:
            return 0.0
        from scipy.special import erfcx

        z = self.mse / self.shared_error
        return self.shared_error * (z + math.sqrt(2 / math.pi) / float(erfcx(-z / math.sqrt(2))))

    @property
    def gain(self) -> float:
        """The estimated improvement on the noisy input, in dB."""
        before, after = replace(self, mse=self.noise_power).positive_mse, self.positive_mse
        return 10 * math.log10(before / after) if after else math.inf


def require_enough(y: FloatArray) -> None:
    """Skip data that is too small to tell anything from."""
    if y.size < REGIONS:
        raise Skip(TOO_FEW_SAMPLES)


def random_errors(terms: FloatArray) -> list[float]:
    """The share of each region in twice the mean of some terms, whose expectation is zero."""
    sums, axes = terms, spatial_axes(terms.shape)[-2:]
    cuts = round(REGIONS ** (1 / len(axes)))
    if min(terms.shape[axis] for axis in axes) < cuts:
        sums, axes, cuts = sums.ravel(), (0,), REGIONS
    for axis in axes:
        sums = np.add.reduceat(sums, np.arange(cuts) * sums.shape[axis] // cuts, axis)
    others = tuple(axis for axis in range(sums.ndim) if axis not in axes)
    return list(map(float, (2 * sums.sum(others) / terms.size).flat))


def shifted(noise: FloatArray) -> FloatArray:
    """Noise of the same strength, place by place, that is as good as independent of this."""
    axes = spatial_axes(noise.shape)
    return np.roll(noise, [min(_SHIFT, noise.shape[axis] // 2) for axis in axes], axes)


def power_error(noise: FloatArray) -> float:
    """The standard deviation of the mean square, over draws of Gaussian noise like this one."""
    return math.hypot(*random_errors(noise * shifted(noise))) / math.sqrt(2)


def mean_product(first: FloatArray, second: FloatArray) -> float:
    """Not by BLAS, whose rounding depends on the number of threads."""
    return float(np.einsum("i,i", first.ravel(), second.ravel())) / first.size
