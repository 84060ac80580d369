"""Each `expect` entry of a suite, set against what the run measured."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

import numpy as np

from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.scores import Scores, tabulate
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import mean
from denoisebench.api.columns import REAL_NOISE
from denoisebench.results.manifest import Manifest
from denoisebench.results.run import Run
from denoisebench.suite.schema import Expectation

Lack = Literal["source", "denoiser", "level", "item", "failed", "score", "gap"]
"""What the run lacks, if a value cannot be checked."""


class Outcome(StrEnum):
    """The verdict on one expected value."""

    MET = "met"
    MISSED = "missed"
    NOT_CHECKED = "not checked"
    CONTEXT = "context"
    """The entry says `check: none`."""


@dataclass(frozen=True)
class ExpectedValue:
    """One expected value, in one scenario at one level."""

    entry: Expectation
    source: str
    noise: str
    metric: str
    level: float
    expected: float
    measured: float
    """NaN if there is nothing to compare, and then `reason` says why."""
    reason: Lack | None
    is_limit: bool = False
    """One value holds at several levels, as a theoretical limit does and a score does not."""

    @property
    def outcome(self) -> Outcome:
        if self.entry.check == "none":
            return Outcome.CONTEXT
        if math.isnan(self.measured):
            return Outcome.NOT_CHECKED
        low, high = self.expected - self.entry.tolerance, self.expected + self.entry.tolerance
        too_low = self.measured < low and self.entry.check != "at-most"
        too_high = self.measured > high and self.entry.check != "at-least"
        return Outcome.MISSED if too_low or too_high else Outcome.MET


def verdicts(run: Run) -> list[ExpectedValue]:
    """Each expected value of a run's suite, with what was measured."""
    return judge(run.manifest, tabulate(run)) if run.manifest.expect else []


def judge(manifest: Manifest, scores: Sequence[Scores]) -> list[ExpectedValue]:
    """As `verdicts`, from scores that are tabulated already."""
    scenarios: dict[tuple[str, str], Scores] = {(s.source.name, s.noise): s for s in scores}
    noises = {noise.name: noise.levels for noise in manifest.noises} or {REAL_NOISE: [0]}
    absent = [entry.label for entry in manifest.left_out if entry.kind == "source"]
    found = []
    for entry in manifest.expect:
        metric = entry.metric or manifest.metrics[0].name
        usual_noise = entry.noise or next(iter(noises))
        places = [*scenarios, *((source, usual_noise) for source in absent)]
        wanted = [p for p in places if entry.source in (None, p[0]) and entry.noise in (None, p[1])]
        for source, noise in wanted or [(entry.source or places[0][0], usual_noise)]:
            each = scenarios.get((source, noise))
            levels = each.levels if each else noises.get(noise, [0])
            is_limit = entry.is_at_every_level and len(levels) > 1
            for level, value in _values(entry, levels).items():
                measured = _measure(entry, each, metric, level)
                found.append(
                    ExpectedValue(entry, source, noise, metric, level, value, *measured, is_limit)
                )
    return found


def quoted_as_better(
    standing: Standing, levels: Sequence[float], quoted: Sequence[ExpectedValue]
) -> list[str]:
    """The names of those quoted with a better average than the best that was measured."""
    merit = np.where(standing.ranked, standing.sign * standing.average.value, np.nan)
    best = dict(zip(levels, np.fmax.reduce(merit, axis=0), strict=True))
    return [
        each.entry.denoiser
        for each in quoted
        if not each.is_limit and standing.sign * each.expected > best.get(each.level, np.nan)
    ]


def _values(entry: Expectation, levels: Sequence[float]) -> dict[float, float]:
    if entry.value is None:
        return dict(entry.values or {})
    return dict.fromkeys(levels if entry.level is None else [entry.level], entry.value)


def _measure(
    entry: Expectation, scores: Scores | None, metric: str, level: float
) -> tuple[float, Lack | None]:
    if scores is None:
        return math.nan, "source"
    names = [method.name for method in scores.methods]
    if entry.denoiser not in names:
        return math.nan, "denoiser"
    if level not in scores.levels:
        return math.nan, "level"
    if entry.item is not None and entry.item not in scores.items:
        return math.nan, "item"
    cell = names.index(entry.denoiser), scores.levels.index(level)
    if scores.failed[cell]:
        return math.nan, "failed"
    standing = scores.standings[metric]
    if entry.gap:
        gap = gap_to_optimum(scores)
        if gap is None or not gap.known[cell]:
            return math.nan, "gap"
        return float(gap.estimate.value[cell]), None
    if entry.item is None:
        measured = math.nan if standing.partial[cell] else standing.average.value[cell]
    else:
        measured = mean(standing.cases[cell][scores.items.index(entry.item)])
    if np.isnan(measured):
        return math.nan, "score"
    return float(measured), None
