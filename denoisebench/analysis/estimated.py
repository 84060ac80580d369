"""Intervals for scores that were estimated with no clean data. `Risk` names their errors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from denoisebench.analysis.statistics import TAIL, Average, mean
from denoisebench.api.arrays import FloatArray
from denoisebench.results.manifest import MetricRecord
from denoisebench.risk.risk import REGIONS, Risk

_DECIBELS = 10 / np.log(10)
_LEAST_SHARE = 0.1
"""An MSE that may be anywhere near zero is taken to be at least this share of its expectation."""
_IMPOSSIBLE = -3
"""In standard errors: an MSE this far below zero shows that the noise was overstated."""


@dataclass(frozen=True)
class Risks:
    """The fields of each case's `Risk`, by method, level, item and repeat; NaN if it has none."""

    mse: FloatArray
    positive_mse: FloatArray
    noise_power: FloatArray
    gain: FloatArray
    shared_error: FloatArray
    model_error: FloatArray
    random_errors: FloatArray
    """With a last axis for the regions."""

    @classmethod
    def of(
        cls,
        records: Iterable[Mapping[str, Any]],
        places: tuple[NDArray[np.intp], ...],
        shape: tuple[int, ...],
    ) -> Self:
        """From the column `risk_estimate`, and the indices of its rows."""
        arrays = {field.name: np.full(shape, np.nan) for field in fields(cls)}
        arrays["random_errors"] = np.full((*shape, REGIONS), np.nan)
        for stored, *place in zip(records, *places, strict=True):
            if "mse" in stored:
                risk = Risk(**{field.name: stored[field.name] for field in fields(Risk)})
                for name, array in arrays.items():
                    array[*place] = getattr(risk, name)
        return cls(**arrays)

    @property
    def is_impossible(self) -> bool:
        """Whether most items have an estimate that no true error could have given."""
        lowest = np.fmin.reduce(self.mse / np.maximum(self.shared_error, 1e-300), axis=0)
        return bool((lowest < _IMPOSSIBLE).sum() > np.isfinite(lowest).sum() / 2)

    def widen_score(self, average: Average, cases: FloatArray, metric: MetricRecord) -> Average:
        """Add the estimates' errors to the interval of an average score."""
        random = np.linalg.norm(self.random_errors, axis=-1) / np.sqrt(self._count)[..., None, None]
        error = np.hypot(self._ratio_error if metric.relative else self._level_error, random)
        margin = self._quantile(TAIL)[..., None, None] * error
        if metric.unit == "dB":
            least, most = self._bounds(self.mse, self.positive_mse, margin)
            of_gain = self.noise_power * np.exp(-self.gain / _DECIBELS)
            scored = of_gain if metric.relative else self.positive_mse  # the MSE that it stands for
            down, up = (_DECIBELS * abs(np.log(end / scored)) for end in (most, least))
        else:
            down = up = self._slopes(cases) * margin
        value = average.value
        below = np.hypot(np.nan_to_num(value - average.low), _over_cases(down))
        above = np.hypot(np.nan_to_num(average.high - value), _over_cases(up))
        return Average(value, value - below, value + above)

    def widen_difference(
        self,
        average: Average,
        cases: FloatArray,
        other: NDArray[np.intp],
        is_in_db: bool,
        tail: float | FloatArray,
    ) -> Average:
        """The same for each method's difference from another, which is given for each level."""

        def of_other(array: FloatArray) -> FloatArray:
            return np.asarray(array[other, np.arange(len(other))])

        gaps, quantile = abs(self.mse - of_other(self.mse)), self._quantile(tail)
        lesser = np.minimum(self.positive_mse, of_other(self.positive_mse))
        with np.errstate(divide="ignore", invalid="ignore"):
            steps = abs(cases - of_other(cases))
            slopes = np.where(steps > 0, steps / gaps, _DECIBELS / lesser)
        slopes = slopes if is_in_db else self._slopes(cases)
        random = np.linalg.norm(self.random_errors - of_other(self.random_errors), axis=-1)
        by_chance = quantile * np.sqrt(_over_cases((slopes * random) ** 2) / self._count)
        by_model = quantile * _over_cases(slopes * (self.model_error - of_other(self.model_error)))
        # An interval across items covers chance already, unless there are too few to show it.
        value = average.value
        low = value - np.hypot(np.fmax(value - average.low, by_chance), by_model)
        high = value + np.hypot(np.fmax(average.high - value, by_chance), by_model)
        if not is_in_db:
            return Average(value, low, high)
        # The shared error cannot reverse a difference in dB, but it does scale it.
        margin = quantile[..., None, None] * self.shared_error
        least, most = self._bounds(np.minimum(self.mse, of_other(self.mse)), lesser, margin)
        with np.errstate(divide="ignore", invalid="ignore"):
            small, large = (
                _over_cases(_DECIBELS * np.log1p(gaps / end)) / _over_cases(steps)
                for end in (most, least)
            )
        small, large = np.fmin(small, 1), np.fmax(large, 1)
        return Average(
            value, low * np.where(low > 0, small, large), high * np.where(high > 0, large, small)
        )

    @property
    def _level_error(self) -> FloatArray:
        """What an error in the noise's power does to an MSE."""
        return np.asarray(np.hypot(self.shared_error, self.model_error))

    @property
    def _ratio_error(self) -> FloatArray:
        """What it does to the ratio of the MSE to that power, as a change in the MSE.

        An error of e in a power that was stated or measured adds e to the MSE. In one that was
        estimated it adds `model_error` − e, as the probes grow with it. Either way it cancels for
        a denoiser that does nothing.
        """
        shared = self.shared_error
        in_mse = np.where(self.model_error == 0, shared, self.model_error - shared)
        return np.asarray(abs(in_mse - shared * self.mse / self.noise_power))

    @property
    def _count(self) -> FloatArray:
        return np.asarray(np.maximum(np.isfinite(self.mse).sum(axis=(-1, -2)), 1))

    def _quantile(self, tail: float | FloatArray) -> FloatArray:
        """The regions' errors are unequal, so only half of them count as degrees of freedom."""
        return np.asarray(stdtrit(self._count * REGIONS / 2, 1 - tail))

    def _slopes(self, cases: FloatArray) -> FloatArray:
        """A score that is not in dB is taken to be proportional to the MSE."""
        return np.asarray(abs(cases / np.where(self.mse == 0, np.nan, self.mse)))

    @staticmethod
    def _bounds(
        mse: FloatArray, positive: FloatArray, margin: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        return np.maximum(mse - margin, _LEAST_SHARE * positive), np.maximum(mse, 0) + margin


def _over_cases(values: FloatArray) -> FloatArray:
    return mean(mean(values))
