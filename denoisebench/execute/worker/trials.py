"""Carrying out a search: try settings of the parameters on each group of samples."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from operator import itemgetter
from typing import Annotated, Any, get_args, get_origin

import numpy as np

from denoisebench.api.errors import Skip
from denoisebench.api.traits import Range
from denoisebench.components.component import Component
from denoisebench.evaluation.result import Result
from denoisebench.execute.tasks import SearchTask
from denoisebench.execute.worker.cases import evaluate_in
from denoisebench.execute.worker.search import Axis, Interval, bounds_reached, is_inside, maximise
from denoisebench.execute.worker.worker import Worker
from denoisebench.processes.watch import WATCH


def run_search(worker: Worker, task: SearchTask) -> Result:
    """Give, for each group, the best setting, the bounds that it lies on, and a remark.

    The empty setting, which leaves the denoiser its defaults, is a candidate too.
    """
    job, metric = worker.job, worker.job.metrics[task.metric]
    sample_at = cache(
        lambda index: worker.sample(task.items[task.grid[index].item], task.grid[index])
    )
    sign = 1 if metric.traits.better == "higher" else -1
    with WATCH.setting_up():
        denoiser = worker.component(job.denoiser)

    def sigma_at(index: int) -> float:
        at = task.grid[index]
        return sample_at(index).noise.sigma if task.items[at.item].clean is None else at.sigma

    sigma = float(np.median([sigma_at(index) for index in range(len(task.grid))]))
    axes = {
        name: _axis(denoiser, name, axis, sigma, task.widens)
        for name, axis in task.space.items()
        # A range in units of σ has no extent at σ = 0, so the parameter keeps its default.
        if sigma or not (isinstance(axis, Range) and axis.sigma_power)
    }
    scores: dict[tuple[str, int], float] = {}  # The groups of cross-validation share their trials.
    trials: list[list[Any]] = []
    errors: dict[str, BaseException] = {}
    tried: list[Mapping[str, Any]] = []
    without_risk: dict[int, str] = {}  # Why a noisy item can be scored under no setting.

    def trial(setting: Mapping[str, Any], index: int) -> float | None:
        if (key := (repr(setting), index)) not in scores and index not in without_risk:
            WATCH.step()
            item, sample = task.items[task.grid[index].item], sample_at(index)
            metrics = {task.metric: worker.helper(metric, item)}
            level = sample.coordinates.level
            method = worker.method(job.denoiser, item, level, setting, is_trial=True)
            result = evaluate_in(worker, method, sample, metrics)
            result.or_raise()
            if reason := result.details.get("risk", {}).get("reason"):
                without_risk[index] = reason
                return None
            if isinstance(score := result.scores[task.metric], str):
                raise Skip(f"tuning needs {task.metric}: {score}")
            scores[key] = sign * score
            trials.append([dict(setting), index, scores[key]])
        return scores.get(key)

    def mean_score(group: Sequence[int], setting: Mapping[str, Any]) -> float:
        tried.append(setting)
        try:
            known = [score for index in group if (score := trial(setting, index)) is not None]
            if not known:
                raise Skip(without_risk[group[0]])
            return sum(known) / len(known)
        except Exception as error:  # One end of a wide range may well be invalid.
            # Nobody asked for the other settings, and a parameter need not have a default.
            if (setting or not axes) and is_inside(setting, axes):
                errors[repr(setting)] = error
            return -math.inf

    replayed = task.earlier.get("trials") if task.earlier else None
    if (
        task.earlier
        and replayed
        and all(mean_score([at], tried) == old for tried, at, old in replayed)
    ):
        return Result(details=dict(task.earlier))

    choices, failures = [], []
    for group in task.groups:
        tried.clear()
        score = partial(mean_score, group)
        best = maximise(score, axes, task.budget)
        best = max(best, {}, key=score) if task.tries_defaults else best
        if repr(best) in errors:
            raise errors[repr(best)]
        failures = [error for error in errors.values() if not isinstance(error, Skip)]
        note = (
            f"{len(failures)} of the settings tried failed ({failures[0]!r:.100})"
            if failures
            else ""
        )
        choices.append([best, bounds_reached(best, axes, tried), note])
    # A good trial, a poor one and a late one: what a later run repeats before it trusts this.
    by_score = sorted(trials, key=itemgetter(2))
    details: dict[str, Any] = {
        "choices": choices,
        "trials": [by_score[-1], by_score[0], trials[-1]],
    }
    details["defaults"] = _defaults(denoiser, task.space)
    is_partial = bool(failures or (errors and job.needs_probe))
    return Result(details=details | {"is_partial": is_partial})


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
