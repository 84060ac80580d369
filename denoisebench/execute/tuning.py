"""Choosing the parameters of each tuned denoiser, for each source and noise level."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from denoisebench.api.errors import BROKEN, Status
from denoisebench.api.text import jsonable
from denoisebench.cache.keys import joint_key, params_key
from denoisebench.cache.results import ResultCache
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Coordinates
from denoisebench.execute.job import Choice, Job
from denoisebench.execute.scheduler import Scheduler
from denoisebench.execute.tasks import SearchTask
from denoisebench.plan.held_out import TuningData, tuning_data
from denoisebench.plan.plan import Plan
from denoisebench.plan.sources import Source


class Tuner:
    """Has workers search for the parameters on one source, and says what each case runs with."""

    def __init__(
        self, plan: Plan, source: Source, scheduler: Scheduler, results: ResultCache
    ) -> None:
        self._plan, self._source, self._scheduler, self._results = plan, source, scheduler, results
        self._choices: dict[tuple[Job, float], list[Choice]] = {}
        self._folds: dict[Job, Mapping[str, int]] = {}

    def choice(self, job: Job, at: Coordinates) -> Choice:
        """The choice for a case, once `tune` has been given its job and level."""
        choices = self._choices[job, at.level]
        return choices[self._folds[job].get(at.item, 0) if len(choices) > 1 else 0]

    def tune(self, wanted: Iterable[tuple[Job, float]]) -> None:
        """Make the choices that these jobs still lack at these levels, and wait for them."""
        data_for = lru_cache(1)(partial(tuning_data, self._plan, scored=self._source))
        lacking = [each for each in dict.fromkeys(wanted) if each not in self._choices]
        for job, level in lacking:
            if job.denoiser.tuning and not job.skip and self._source.names_for(job.denoiser):
                self._search(job, level, data_for(job.denoiser))
            else:
                failure = Result(Status.SKIPPED, job.skip) if job.skip else None
                self._choices[job, level] = [Choice(_text(job, {}), failure=failure)]
        if any(each not in self._choices for each in lacking):
            self._scheduler.finish()

    def _search(self, job: Job, level: float, data: TuningData) -> None:
        tuning = job.denoiser.tuning
        assert tuning is not None
        self._folds[job], grid = data.fold_of, data.grids[level]
        groups = [
            [index for index, at in enumerate(grid) if data.fold_of.get(at.item) != fold]
            for fold in range(max(data.fold_of.values(), default=0) + 1)
        ]
        metric = tuning.metric or next(iter(job.metrics))
        search = groups, tuning.space, self._plan.suite.settings.tuning_budget
        samples = [(data.summaries[at.item], at.sigma, at.seed) for at in grid]
        key = joint_key(job.key, job.metric_keys[metric], samples, search)
        if known := self._results.find([key]).get(key):
            self._receive(job, level, None, known)
        else:
            task = SearchTask(data.items, grid, *search, metric)
            self._scheduler.send(job, [(task, partial(self._receive, job, level, key))])

    def _receive(self, job: Job, level: float, key: str | None, result: Result) -> None:
        # JSON would turn a chosen tuple into a list, so such a search is run again.
        if json.loads(json.dumps(result.details, default=repr)) == result.details:
            self._results.keep(key, result, {})
        if result.status in BROKEN:
            result = replace(result, message=f"while tuning: {result.message}")
        self._choices[job, level] = [
            Choice(_text(job, best), best, params_key(best), bounds, note)
            for best, bounds, note in result.details.get("choices", ())
        ] or [Choice(_text(job, {}), failure=result)]


def _text(job: Job, tuned: Mapping[str, Any]) -> str:
    return json.dumps(
        jsonable({**job.denoiser.params, **tuned}), sort_keys=True, ensure_ascii=False
    )
