"""How far each denoiser falls short of the optimal one."""

from dataclasses import dataclass

import numpy as np

from denoisebench.analysis.scores import Scores
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import Average
from denoisebench.api.arrays import FloatArray, Mask


@dataclass(frozen=True)
class Gap:
    """How far each method falls short of the optimal one, at each level of one source."""

    optimum: int
    """The index of the optimal method."""
    metric: str
    is_ratio: bool
    """It is the ratio of two means in dB, and not a difference."""
    unit: str
    estimate: Average
    known: Mask
    """By method and level: both it and the optimum have all their scores."""
    excess: FloatArray
    """At each level, the optimum's Monte Carlo error as a share of its MSE."""


def gap_to_optimum(scores: Scores) -> Gap | None:
    """Measure it by a metric in dB or, failing that, by the ratio of an error."""
    standing = min(scores.standings.values(), key=_unsuitability)
    complete = ~np.isnan(standing.average.value) & ~standing.partial
    misled = {each.method for each in scores.told if not each.is_whole_truth}
    optima = [
        i
        for i, each in enumerate(scores.methods)
        if each.optimal and each.name not in misled and complete[i].any()
    ]
    if not optima:
        return None
    optimum = optima[0]
    known = complete & complete[optimum]
    known[optimum] = False
    if not known.any():
        return None

    cases, metric = standing.cases, standing.metric
    is_ratio = metric.unit != "dB" and metric.better == "lower" and not (cases < 0).any()
    if is_ratio:
        unit, estimate = "dB", standing.averager.decibels(cases, cases[optimum])
    else:
        merit = standing.sign * cases
        unit, estimate = metric.unit, standing.averager.difference(merit[optimum], merit)
    excess = _excess(scores, scores.methods[optimum].name)
    # An optimum that samples is a little worse than the true one, which hides that much of a gap.
    allowance = 10 * np.log10(1 + excess) if unit == "dB" else 0.0
    estimate = Average(estimate.value, estimate.low - allowance, estimate.high + allowance)
    return Gap(optimum, metric.name, is_ratio, unit, estimate, known, excess)


def _unsuitability(standing: Standing) -> tuple[bool, bool, bool]:
    """Sorts first the metrics that have scores, then those in dB, and then errors."""
    metric = standing.metric
    return not standing.scored_items, metric.unit != "dB", metric.better != "lower"


def _excess(scores: Scores, method: str) -> FloatArray:
    here = method, scores.source.name, scores.noise
    found = {
        each.level: each.excess
        for each in scores.manifest.excesses
        if (each.method, each.source, each.noise) == here
    }
    return np.array([found.get(level, 0.0) for level in scores.levels])
