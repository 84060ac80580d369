"""Choosing the parameters of each tuned denoiser, for each scenario and level."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from denoisebench.api.errors import BROKEN, Status
from denoisebench.api.text import jsonable
from denoisebench.cache.keys import joint_key, params_key
from denoisebench.cache.results import ResultCache
from denoisebench.components.params import is_plain
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Coordinates
from denoisebench.execute.case import Choice
from denoisebench.execute.job import Job
from denoisebench.execute.scheduler import Scheduler
from denoisebench.execute.tasks import SearchTask
from denoisebench.plan.held_out import TuningData, tuning_data
from denoisebench.plan.plan import Plan
from denoisebench.plan.scenario import Scenario

_Scope = tuple[Job, float, str | None]
"""The cases that one search is for: those of a job at a level, on one item or on all."""


class Tuner:
    """Has workers search for the parameters, and says what each case runs with."""

    def __init__(self, plan: Plan, scheduler: Scheduler, results: ResultCache) -> None:
        self._plan, self._scheduler, self._results = plan, scheduler, results
        self._choices: dict[_Scope, list[Choice]] = {}
        self._folds: dict[Job, Mapping[str, int]] = {}

    def choice(self, job: Job, at: Coordinates) -> Choice:
        """The choice for a case, once its search has been answered."""
        choices = self._choices.get((job, at.level, at.item)) or self._choices[job, at.level, None]
        return choices[self._folds[job].get(at.item, 0) if len(choices) > 1 else 0]

    def tune(self, scenario: Scenario, jobs: Sequence[Job], levels: Sequence[float] = ()) -> bool:
        """Begin the choices of these jobs, by default at every level. Say if any is pending."""
        levels, searched = levels or scenario.levels, []
        for job in jobs:
            failure = Result(Status.SKIPPED, job.skip) if job.skip else None
            for level in levels:
                self._choices[job, level, None] = [Choice(_text(job, level, {}), failure=failure)]
            if job.denoiser.tuning and not job.skip and scenario.source.names_for(job.denoiser):
                for data in tuning_data(self._plan, job.denoiser, scenario):
                    for level in levels:
                        searched.append(scope := (job, level, data.serves))
                        self._choices.pop(scope, None)
                        self._search(scope, data)
        return any(scope not in self._choices for scope in searched)

    def _search(self, scope: _Scope, data: TuningData) -> None:
        job, level, _ = scope
        tuning = job.denoiser.tuning
        assert tuning is not None
        self._folds[job], grid = data.fold_of, data.grids[level]
        groups = [
            [index for index, at in enumerate(grid) if data.fold_of.get(at.item) != fold]
            for fold in range(max(data.fold_of.values(), default=0) + 1)
        ]
        metric = tuning.metric or next(iter(job.metrics))
        task = SearchTask(
            items=data.items,
            grid=grid,
            groups=groups,
            space=tuning.space,
            widens=tuning.widens,
            tries_defaults=tuning.tries_defaults,
            budget=self._plan.suite.settings.tuning_budget,
            metric=metric,
        )
        search = groups, task.space, task.widens, task.tries_defaults, task.budget
        samples = [(data.summaries[at.item], at.sigma, at.seed) for at in grid]
        key = joint_key(job.key, job.metric_keys[metric], samples, search)
        if (known := self._results.find([key]).get(key)) and not job.needs_probe:
            self._receive(scope, None, known)
        else:
            task = task._replace(earlier=known.details if known else None)
            self._scheduler.send(job, [(task, partial(self._receive, scope, key))])

    def _receive(self, scope: _Scope, key: str | None, result: Result) -> None:
        # JSON would turn a chosen tuple into a list, so such a search is run again.
        (job, level, _), details = scope, result.details
        is_json = is_plain(details) and json.loads(json.dumps(details, default=repr)) == details
        is_final = result.status is Status.OK or not job.needs_probe
        if is_json and is_final and not details.get("is_partial"):
            self._results.keep(key, result, {})
        if result.status in BROKEN:
            result = replace(result, message=f"while tuning: {result.message}")
        self._choices[scope] = [
            Choice(
                _text(job, level, details["defaults"] | best), best, params_key(best), bounds, note
            )
            for best, bounds, note in details.get("choices", ())
        ] or [Choice(_text(job, level, {}), failure=result)]


def _text(job: Job, level: float, tuned: Mapping[str, Any]) -> str:
    params = {**job.denoiser.params, **job.denoiser.at_level(level, tuned)}
    return json.dumps(jsonable(params), sort_keys=True, ensure_ascii=False)
