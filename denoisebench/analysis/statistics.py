"""Averages and their intervals, with the item as the unit.

Scores come as arrays whose last two axes are the item and the repeat. NaN is an absent score.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Literal, Self

import numpy as np
from scipy.special import bdtrik, stdtrit

from denoisebench.api.arrays import FloatArray

ENOUGH_ITEMS = 6
"""The fewest items whose median has a 95% interval."""

TAIL = 0.025
"""How often the truth may lie beyond each end of a 95% interval."""

_ROUNDING = 1e-10


class Basis(Enum):
    """What an interval covers."""

    ITEMS = auto()
    """Other items like these, and other noise."""
    NOISE = auto()
    """Other noise on these same items."""
    NOTHING = auto()


@dataclass(frozen=True)
class Average:
    """Averages with their intervals, whose ends are NaN where there is none."""

    value: FloatArray
    low: FloatArray
    high: FloatArray

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.value[index], self.low[index], self.high[index])


@dataclass(frozen=True)
class Averager:
    """How the scores of one source are combined."""

    basis: Basis
    average: Literal["mean", "median"] = "mean"
    tail: float | FloatArray = TAIL
    """It broadcasts against the averages."""

    @classmethod
    def choose(
        cls, *, items: int, repeats: int, synthetic: bool, average: Literal["mean", "median"]
    ) -> Self:
        few_will_do = items > 1 and average == "mean" and (synthetic or repeats == 1)
        if items >= ENOUGH_ITEMS or few_will_do:
            return cls(Basis.ITEMS, average)
        return cls(Basis.NOISE if repeats > 1 else Basis.NOTHING, average)

    @property
    def uses_signs(self) -> bool:
        """Whether intervals come from the sign test, and not from Student's t."""
        return self.basis is Basis.ITEMS and self.average == "median"

    def __call__(self, scores: FloatArray) -> Average:
        units = self.units(scores)
        if self.uses_signs:
            return _median(units, self.tail)
        value = self._combine(units if self.basis is Basis.ITEMS else mean(scores))
        margin = _student_margin(units, self.tail)
        return Average(value, value - margin, value + margin)

    def units(self, scores: FloatArray) -> FloatArray:
        """The independent values that an interval rests on: one for each item, or each repeat."""
        return mean(scores) if self.basis is Basis.ITEMS else self._combine(scores.swapaxes(-1, -2))

    def difference(self, first: FloatArray, second: FloatArray) -> Average:
        """`first` less `second`, paired by case."""
        return self(paired(first, second))

    def decibels(self, first: FloatArray, second: FloatArray) -> Average:
        """10 log10 of the ratio of two means, paired by case, by the delta method."""
        first, second = np.broadcast_arrays(first, second)
        top, bottom = (mean(mean(scores))[..., None, None] for scores in (first, second))
        with np.errstate(divide="ignore", invalid="ignore"):
            linearised = np.log(top / bottom) + first / top - second / bottom
        return Averager(self.basis)(10 / np.log(10) * linearised)

    def _combine(self, per_item: FloatArray) -> FloatArray:
        return mean(per_item) if self.average == "mean" else _median(per_item, TAIL).value


def paired(first: FloatArray, second: FloatArray) -> FloatArray:
    """`first` less `second`. Scores that agree up to rounding are equal."""
    with np.errstate(invalid="ignore"):
        return np.where(np.isclose(first, second, rtol=_ROUNDING, atol=0), 0.0, first - second)


def mean(values: FloatArray) -> FloatArray:
    """The mean over the last axis of the values that are present."""
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray(np.nansum(values, axis=-1) / (~np.isnan(values)).sum(axis=-1))


def _student_margin(units: FloatArray, tail: float | FloatArray) -> FloatArray:
    count = (~np.isnan(units)).sum(axis=-1)
    centre = mean(units)
    usable = (count > 1) & np.isfinite(centre)
    freedom = np.maximum(count - 1, 1)
    with np.errstate(invalid="ignore", over="ignore"):
        error = np.sqrt(mean((units - centre[..., None]) ** 2) / freedom)
    return np.where(usable & np.isfinite(error), stdtrit(freedom, 1 - tail) * error, np.nan)


def _median(units: FloatArray, tail: float | FloatArray) -> Average:
    """The median, between the order statistics that invert the sign test."""
    ordered = np.sort(units, axis=-1)
    last = np.maximum((~np.isnan(units)).sum(axis=-1) - 1, 0)

    def ranked(rank: Any) -> FloatArray:
        return np.take_along_axis(ordered, np.asarray(rank)[..., None], axis=-1)[..., 0]

    count = np.maximum(last + 1, ENOUGH_ITEMS)
    is_bounded = 0.5**count <= tail  # Otherwise even items that all agree could be luck.
    outside = np.where(is_bounded, bdtrik(tail, count, 0.5), 0).astype(int)
    low = np.where(is_bounded, ranked(outside), -np.inf)
    high = np.where(is_bounded, ranked(last - outside), np.inf)
    enough = last + 1 >= ENOUGH_ITEMS
    return Average(
        mean(np.stack([ranked(last // 2), ranked((last + 1) // 2)], axis=-1)),
        np.where(enough, low, np.nan),
        np.where(enough, high, np.nan),
    )
