"""Scoring cases: take what the cache has, and send the rest to the workers.

No key can cover all that other people's code depends on. So for each of its jobs, levels and
layouts, one case is always run again: the probe. What the probe gives is part of the other cases'
keys, and they are found in the cache only if it came out as it did when they were stored.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import groupby
from math import prod
from operator import attrgetter

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip, Status
from denoisebench.api.traits import Layout
from denoisebench.cache.keys import joint_key, key_of
from denoisebench.cache.results import ResultCache
from denoisebench.evaluation.method import require_accepted
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Coordinates, Item
from denoisebench.execute.case import Case
from denoisebench.execute.job import Job
from denoisebench.execute.scheduler import Receive, Scheduler
from denoisebench.execute.tasks import CaseTask, Window
from denoisebench.execute.tuning import Tuner
from denoisebench.execute.worker.preview import reduced
from denoisebench.plan.plan import Plan
from denoisebench.plan.scenario import Scenario
from denoisebench.plan.sources import Source, Summary
from denoisebench.suite.contents import Spot

OnResult = Callable[[Case, Result], None]

_CHUNK_SAMPLES = 1000
_CHUNK_VALUES = 2**21
_LARGE_VALUES = 2**24


class Scorer:
    """Makes the cases of jobs, and reports each, now or when a worker has answered."""

    def __init__(
        self,
        plan: Plan,
        scheduler: Scheduler,
        results: ResultCache,
        tuner: Tuner,
        report: OnResult,
        *,
        gives_estimates: bool = False,
    ) -> None:
        """With `gives_estimates`, every result that is ok comes with its estimate."""
        self._gives_estimates = gives_estimates
        self._plan, self._scheduler, self._results = plan, scheduler, results
        self._tuner, self._report = tuner, report
        self._probed: dict[tuple[Job, float, str], tuple[str | None, Mapping[str, str | None]]] = {}
        """What a probe has made of its job's key and of the keys of the metrics."""
        self._probe_rows: set[int] = set()
        self._shown_items = {spot.item for spot in plan.shown}
        self._wholes: dict[Spot, FloatArray] = {}

    def probe(self, scenario: Scenario, jobs: Sequence[Job]) -> bool:
        """Send the probes that these jobs need, and say whether there are any."""
        jobs = [job for job in jobs if job.needs_probe and self._results.store.is_open]
        items = reversed(scenario.source.summaries.items())
        firsts = {item.layout: name for name, item in items}.values()
        for cases in self._cases(scenario, jobs, lambda at: at.repeat == 0 and at.item in firsts):
            self._probe_rows.update(case.row for case in cases)
            self.send(scenario, cases)
        return bool(jobs)

    def score(self, scenario: Scenario, jobs: Sequence[Job]) -> None:
        """Send all other cases of these jobs. Their probes must have been answered."""
        for cases in self._cases(scenario, jobs, lambda at: True):
            self.send(scenario, [case for case in cases if case.row not in self._probe_rows])

    def send(self, scenario: Scenario, cases: Sequence[Case]) -> None:
        """Score cases, which come job by job."""
        load, rest = cache(scenario.source.item), []
        for job, own in groupby(cases, attrgetter("job")):
            tasks = list(self._tasks(scenario, list(own), load))
            # One case of each job goes first, so that workers compile different kernels.
            self._scheduler.send(job, tasks[:1])
            rest.append((job, tasks[1:]))
        for job, tasks in rest:
            self._scheduler.send(job, tasks)

    def _cases(
        self, scenario: Scenario, jobs: Sequence[Job], is_wanted: Callable[[Coordinates], bool]
    ) -> Iterator[list[Case]]:
        width, choice = len(self._plan.denoisers), self._tuner.choice
        grid = (each for each in enumerate(scenario.grid()) if is_wanted(each[1]))
        for chunk, values in _chunks(scenario.source, grid) if jobs else ():
            if values > _LARGE_VALUES:
                self._scheduler.make_room()
            samples = [(n, at, _sample_key(scenario.source, at)) for n, at in chunk]
            yield [
                Case(job.first_row + n * width, job, at, choice(job, at), key)
                for job in jobs
                for n, at, key in samples
            ]

    def _tasks(
        self, scenario: Scenario, cases: list[Case], load: Callable[[str], Item]
    ) -> Iterator[tuple[CaseTask, Receive]]:
        """Report the cases of one job that need no worker, and give a task for each other."""
        job, source = cases[0].job, scenario.source
        unprobed, method_key = job.keys_after(None), cache(joint_key)
        for case in cases:
            layout = source.summaries[case.at.item].layout
            key, case.metric_keys = self._probed.get((job, case.at.level, layout)) or unprobed
            # With a common beginning, a method's cases lie side by side in the store.
            key = method_key(key, case.choice.key)
            case.key = key and key + case.sample_key
        found = self._results.find([case.key for case in cases])
        for case in cases:
            item = source.summaries[case.at.item]
            if ending := case.choice.failure or _inapplicable(job, item.layout):
                self._report(case, ending)
                continue
            # Taken out, so that `found` never holds the arrays of many cases at once.
            known = found.pop(case.key, None) or Result()
            self._add_preview(case, item, known, load)
            if self._lacks_nothing(case, item, known):
                case.reused = True
                known.scores = {
                    name: known.scores.get(key or "", "") for name, key in case.metric_keys.items()
                }
                self._report(case, known)
                continue
            if known.estimate is None:  # Any scores are of an estimate that is lost.
                known = Result()
            task = self._task(case, load(case.at.item), known)
            yield task, partial(self._receive, case, item.layout, known)

    def _is_shown(self, case: Case) -> bool:
        at = case.at
        return at.repeat == 0 and at.item in self._shown_items and case.spot in self._plan.shown

    def _window(self, case: Case) -> Window | None:
        crop = self._plan.shown.get(case.spot)
        return crop.window() if crop else None

    def _add_preview(
        self, case: Case, item: Summary, known: Result, load: Callable[[str], Item]
    ) -> None:
        """If the report shows a case, find its preview in the cache, and its whole image."""
        if not self._is_shown(case):
            return
        known.preview = self._results.preview(case.key, known, str(self._window(case)))
        if item.layout in ("gray", "colour"):
            if case.spot not in self._wholes:
                self._wholes[case.spot] = reduced(load(case.at.item).values)
            case.whole = self._wholes[case.spot]

    def _lacks_nothing(self, case: Case, item: Summary, known: Result) -> bool:
        """Whether the cache has all that is wanted. Its estimate is fetched if that is of use."""
        is_scored = all(key in known.scores for key in case.metric_keys.values())
        is_complete = is_scored and (known.preview is not None or not self._is_shown(case))
        if known.status is Status.SKIPPED or (is_complete and not self._gives_estimates):
            return True
        known.estimate = self._results.estimate(case.key, known, item.shape)
        return is_complete and known.estimate is not None

    def _task(self, case: Case, item: Item, known: Result) -> CaseTask:
        """Ask for whatever is not known."""
        return CaseTask(
            item,
            case.at,
            case.choice.tuned,
            [name for name, key in case.metric_keys.items() if key not in known.scores],
            known.estimate,
            keep=self._results.store.has_room and case.key is not None and known.estimate is None,
            is_saved=self._gives_estimates,
            is_shown=known.preview is None and self._is_shown(case),
            window=self._window(case),
            is_probe=case.row in self._probe_rows,
        )

    def _receive(self, case: Case, layout: str, known: Result, result: Result) -> None:
        """Join what is new to what the cache had, and store both."""
        job, stored = case.job, known.scores
        reads = known.details.get("reads", {}) | result.details.get("reads", {})
        result.details = known.details | result.details | ({"reads": reads} if reads else {})
        for name, key in case.metric_keys.items() if result.status is Status.OK else ():
            if name not in result.scores:
                result.scores[name] = stored[key or ""]
            elif key and (
                job.is_ours(job.metrics[name]) or not isinstance(result.scores[name], str)
            ):
                stored[key] = result.scores[name]
        # Other people's code may have skipped for lack of something that is there next time.
        if result.status is Status.OK or not job.needs_probe:
            self._results.keep(case.key, result, stored)
        if case.row in self._probe_rows:
            self._probed[job, case.at.level, layout] = job.keys_after(result)
        if result.status is Status.OK:
            result.preview = known.preview if result.preview is None else result.preview
            result.estimate = known.estimate if result.estimate is None else result.estimate
        self._report(case, result)


def _chunks(
    source: Source, grid: Iterator[tuple[int, Coordinates]]
) -> Iterator[tuple[list[tuple[int, Coordinates]], int]]:
    """Runs of samples whose items fit in memory together, and the values that those hold."""
    chunk: list[tuple[int, Coordinates]] = []
    values = 0
    for index, at in grid:
        is_new = not chunk or at.item != chunk[-1][1].item
        if len(chunk) >= _CHUNK_SAMPLES or (is_new and values >= _CHUNK_VALUES):
            yield chunk, values
            chunk, values, is_new = [], 0, True
        values += prod(source.summaries[at.item].shape) if is_new else 0
        chunk.append((index, at))
    yield chunk, values


def _sample_key(source: Source, at: Coordinates) -> str:
    item = source.summaries[at.item]
    return key_of(
        item.sha256, item.real_noisy, item.data_range, item.sample_rate, at.sigma, at.seed
    )


def _inapplicable(job: Job, layout: Layout) -> Result | None:
    try:
        require_accepted(job.denoiser.traits, layout, "denoiser")
    except Skip as reason:
        return Result(Status.SKIPPED, str(reason))
    return None
