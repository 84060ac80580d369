"""What a chart can have on its vertical axis: a score, a paired difference, or a gap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.statistics import Average
from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.report.sections import wording

LOG_SPAN = 8
"""Scores that are not in dB are compared by their ratios if they differ by this factor."""


@dataclass(frozen=True)
class Quantity:
    """One number for each method and level of a scenario."""

    name: str
    """With its unit, as an axis has it."""
    unit: str
    sign: int
    """1 if higher is better, and −1 if lower is."""
    average: Average
    known: Mask
    zero: int | None = None
    """The method that the others are measured from, case by case."""

    def unknown(self) -> Self:
        """The same quantity, for a scenario that has none of it."""
        return replace(self, known=np.zeros_like(self.known))


def score_of(scores: Scores) -> Quantity:
    """The ranking metric."""
    standing, metric = scores.ranking, scores.ranking.metric
    known = ~np.isnan(standing.average.value) & ~standing.partial
    name = wording.metric_name(metric)
    return Quantity(name, metric.unit, standing.sign, standing.average, known)


def gap_of(scores: Scores, gap: Gap) -> Quantity:
    """The gap to the optimum."""
    return Quantity(
        wording.gap_name(scores, gap), gap.unit, -1, gap.estimate, gap.known, gap.optimum
    )


def differences_of(scenarios: Sequence[Scores]) -> list[Quantity]:
    """In each scenario, the ranking metric less that of one method; none if no method will do."""
    first, plain = scenarios[0], list(map(score_of, scenarios))
    is_finite = [each.known & np.isfinite(each.average.value) for each in plain]
    zero = _reference(scenarios, counts=np.sum(is_finite, axis=(0, 2)))
    if zero is None:
        return []
    metric, reference = first.ranking.metric, wording.method_name(first.methods[zero])
    values = np.concatenate([q.average.value[at] for q, at in zip(plain, is_finite, strict=True)])
    is_ratio = metric.unit != "dB" and not metric.estimated and spans(values, LOG_SPAN)
    unit = "dB" if is_ratio else metric.unit
    name = f"{wording.metric_title(metric)} relative to {reference}"
    found = []
    for scores, finite in zip(scenarios, is_finite, strict=True):
        cases, averager = scores.ranking.cases, scores.ranking.averager
        average = (
            averager.decibels(cases, cases[zero]) if is_ratio else scores.ranking.difference(zero)
        )
        known = finite & finite[zero]
        known[zero] = False
        sign = scores.ranking.sign
        found.append(Quantity(wording.with_unit(name, unit), unit, sign, average, known, zero))
    return found


def _reference(scenarios: Sequence[Scores], counts: NDArray[np.intp]) -> int | None:
    """The suite's choice or else, of the methods with the greatest count of scores, the best."""
    first, places = scenarios[0], np.sum(list(map(_places, scenarios)), axis=0)
    scored = np.flatnonzero(counts).tolist()
    named = [at for at in scored if first.methods[at].name == first.manifest.report.reference]
    return min(named or scored, key=lambda at: (-counts[at], places[at]), default=None)


def _places(scores: Scores) -> FloatArray:
    """Each method's places in the rankings, summed over the levels."""
    return np.asarray(np.argsort(scores.ranking.order, axis=0).sum(axis=1), dtype=float)


def spans(values: FloatArray, factor: float) -> bool:
    """Whether they are positive, and the greatest is at least `factor` times the least."""
    return bool(0 < factor * np.nanmin(values) <= np.nanmax(values))
