"""Carrying out a search: try settings of the parameters on each group of samples."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import Annotated, Any, NamedTuple, get_args, get_origin

import numpy as np

from denoisebench.api.errors import Skip
from denoisebench.api.traits import Range
from denoisebench.components.component import Component
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Item
from denoisebench.execute.tasks import SearchTask
from denoisebench.execute.worker.cases import evaluate_in
from denoisebench.execute.worker.search import Axis, Interval, bounds_reached, is_inside, maximise
from denoisebench.execute.worker.worker import Worker
from denoisebench.processes.watch import WATCH


class _Trial(NamedTuple):
    """The score of one setting on the sample of this index. Higher is better."""

    setting: Mapping[str, Any]
    sample: int
    score: float


def run_search(worker: Worker, task: SearchTask) -> Result:
    """Give, for each group, the best setting, the bounds that it lies on, and a remark."""
    search = _Search(worker, task)
    if task.earlier and search.agrees_with(task.earlier.get("trials", ())):
        return Result(details=dict(task.earlier))
    choices = [search.choice(group) for group in task.groups]
    # A good trial, a poor one and a late one: what a later run repeats before it trusts this.
    trials = list(search.trials.values())
    by_score = sorted(trials, key=attrgetter("score"))
    details = {
        "choices": choices,
        "trials": [list(each) for each in (by_score[-1], by_score[0], trials[-1])],
        "defaults": _defaults(search.denoiser, task.space),
        "is_partial": bool(search.failures or (search.errors and worker.job.needs_probe)),
    }
    return Result(details=details)


class _Search:
    """The trials of one task, which the groups of cross-validation share."""

    def __init__(self, worker: Worker, task: SearchTask) -> None:
        self._worker, self._task = worker, task
        self._sample = cache(lambda index: worker.sample(self._item(index), task.grid[index]))
        with WATCH.setting_up():
            self.denoiser = worker.component(worker.job.denoiser)
        sigma = float(np.median([self._sigma(index) for index in range(len(task.grid))]))
        self._axes = {
            name: _axis(self.denoiser, name, axis, sigma, task.widens)
            for name, axis in task.space.items()
            # A range in units of σ has no extent at σ = 0, so the parameter keeps its default.
            if sigma or not (isinstance(axis, Range) and axis.sigma_power)
        }
        self.trials: dict[tuple[str, int], _Trial] = {}
        """By the `repr` of the setting, and the sample."""
        self.errors: dict[str, BaseException] = {}
        """By the `repr` of the setting."""
        self._without_risk: dict[int, str] = {}
        """Why a noisy sample can be scored under no setting."""

    @property
    def failures(self) -> list[BaseException]:
        """The errors that are not skips."""
        return [error for error in self.errors.values() if not isinstance(error, Skip)]

    def agrees_with(self, stored: Sequence[Sequence[Any]]) -> bool:
        """Whether there are stored trials, and they all come out as they did."""
        return bool(stored) and all(
            self._mean_score([trial.sample], trial.setting) == trial.score
            for trial in map(_Trial._make, stored)
        )

    def choice(self, group: Sequence[int]) -> list[Any]:
        """The best setting, its bounds and a remark. The denoiser's defaults may compete too."""
        tried = []

        def score(setting: Mapping[str, Any]) -> float:
            tried.append(setting)
            return self._mean_score(group, setting)

        best = maximise(score, self._axes, self._task.budget)
        best = max(best, {}, key=score) if self._task.tries_defaults else best
        if repr(best) in self.errors:
            raise self.errors[repr(best)]
        note = ""
        if failures := self.failures:
            note = f"{len(failures)} of the settings tried failed ({failures[0]!r:.100})"
        return [best, bounds_reached(best, self._axes, tried), note]

    def _mean_score(self, group: Sequence[int], setting: Mapping[str, Any]) -> float:
        try:
            trials = filter(None, (self._trial(setting, index) for index in group))
            if not (scores := [trial.score for trial in trials]):
                raise Skip(self._without_risk[group[0]])
            return sum(scores) / len(scores)
        except Exception as error:  # One end of a wide range may well be invalid.
            # Nobody asked for the other settings, and a parameter need not have a default.
            if (setting or not self._axes) and is_inside(setting, self._axes):
                self.errors[repr(setting)] = error
            return -math.inf

    def _trial(self, setting: Mapping[str, Any], index: int) -> _Trial | None:
        if (key := (repr(setting), index)) in self.trials or index in self._without_risk:
            return self.trials.get(key)
        WATCH.step()
        worker, name = self._worker, self._task.metric
        item, sample, metric = self._item(index), self._sample(index), worker.job.metrics[name]
        metrics = {name: worker.helper(metric, item)}
        level = sample.coordinates.level
        method = worker.method(worker.job.denoiser, item, level, setting, is_trial=True)
        result = evaluate_in(worker, method, sample, metrics)
        result.or_raise()
        if reason := result.details.get("risk", {}).get("reason"):
            self._without_risk[index] = reason
            return None
        if isinstance(score := result.scores[name], str):
            raise Skip(f"tuning needs {name}: {score}")
        merit = score if metric.traits.better == "higher" else -score
        self.trials[key] = _Trial(dict(setting), index, merit)
        return self.trials[key]

    def _item(self, index: int) -> Item:
        return self._task.items[self._task.grid[index].item]

    def _sigma(self, index: int) -> float:
        has_clean = self._item(index).clean is not None
        return self._task.grid[index].sigma if has_clean else self._sample(index).noise.sigma


def _defaults(component: Component, names: Iterable[str]) -> dict[str, Any]:
    """What the results show of parameters that keep their defaults; None if it is not plain."""
    defaults = {name: getattr(component.parameters.get(name), "default", None) for name in names}
    return {
        n: each if isinstance(each, str | int | float) else None for n, each in defaults.items()
    }


def _axis(component: Component, name: str, declared: Any, sigma: float, widens: bool) -> Axis:
    if not isinstance(declared, Range):
        return list(declared)
    types = _types(component.annotation(name))
    scale, is_whole = sigma**declared.sigma_power, int in types and float not in types
    is_whole |= component.may_be_whole(name) and declared.low % 1 == declared.high % 1 == 0
    return Interval(declared.low * scale, declared.high * scale, is_whole, widens)


def _types(annotation: Any) -> set[Any]:
    parts = (
        get_args(annotation)[:1] if get_origin(annotation) is Annotated else get_args(annotation)
    )
    return set().union(*map(_types, parts)) if parts else {annotation}
