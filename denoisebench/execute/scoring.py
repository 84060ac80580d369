"""Scoring cases: take what the cache has, and send the rest to the workers."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from operator import attrgetter

from denoisebench.api.errors import Skip, Status
from denoisebench.cache.keys import joint_key
from denoisebench.cache.results import ResultCache, array_key
from denoisebench.evaluation.method import require_accepted
from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Case
from denoisebench.execute.scheduler import Receive, Scheduler
from denoisebench.execute.tasks import CaseTask
from denoisebench.plan.plan import Plan
from denoisebench.plan.sources import Source

Report = Callable[[Case, Result], None]

MAX_PREVIEWS = 4


def score(
    cases: Sequence[Case],
    plan: Plan,
    source: Source,
    scheduler: Scheduler,
    results: ResultCache,
    report: Report,
) -> None:
    """Report each of a source's cases, now or when a worker has answered. They come job by job."""
    load, store = cache(source.item), results.store
    levels, is_early = sorted(plan.levels(source)), source in plan.sources[:MAX_PREVIEWS]
    shown = (source.names[0], levels[len(levels) // 2], 0) if is_early else None

    def tasks_for(cases: list[Case]) -> Iterator[tuple[CaseTask, Receive]]:
        job = cases[0].job
        for case in cases:
            item, at = source.summaries[case.at.item], case.at
            data = item.sha256, item.real_noisy, item.data_range, at.sigma, at.seed
            case.key = joint_key(job.key, case.choice.key, data)
        found = results.find([case.key for case in cases])
        for case in cases:
            if ending := case.choice.failure or _inapplicable(case, source):
                report(case, ending)
                continue
            known, estimate = found.get(case.key) or Result(), None
            is_shown = case.at[1:4] == shown
            if is_shown and (shape := known.details.get("preview_shape")):
                known.preview = store.array(array_key(case.key, known, job.protocol), shape)
            missing = [name for name, key in job.metric_keys.items() if key not in known.scores]
            is_whole = not missing and (known.preview is not None or not is_shown)
            if is_whole or known.status is Status.SKIPPED:
                case.reused = True
                receive(case, known, Result(known.status, known.message, preview=known.preview))
                continue
            shape = source.summaries[case.at.item].shape
            if (
                not known.details
                or (estimate := store.array(array_key(case.key, known), shape)) is None
            ):
                known, missing = Result(), list(job.metrics)  # Any scores are of a lost estimate.
            keep = store.has_room and case.key is not None and estimate is None
            fields = case.at, case.choice.tuned, missing, estimate, keep, is_shown
            yield CaseTask(load(case.at.item), *fields), partial(receive, case, known)

    def receive(case: Case, known: Result, result: Result) -> None:
        """Join what is new to what the cache had, and store both."""
        keys = case.job.metric_keys
        result.details = known.details | result.details
        if not case.reused:
            known.scores |= {
                key: result.scores[n] for n, key in keys.items() if key and n in result.scores
            }
            results.keep(case.key, result, known.scores, case.job.protocol)
        result.scores |= {
            name: known.scores[key] for name, key in keys.items() if key in known.scores
        }
        report(case, result)

    rest = []
    for job, own in groupby(cases, attrgetter("job")):
        tasks = list(tasks_for(list(own)))
        scheduler.send(
            job, tasks[:1]
        )  # One of each job first, so workers compile different kernels.
        rest.append((job, tasks[1:]))
    for job, tasks in rest:
        scheduler.send(job, tasks)


def _inapplicable(case: Case, source: Source) -> Result | None:
    try:
        require_accepted(case.job.denoiser.component, source.summaries[case.at.item].layout)
    except Skip as reason:
        return Result(Status.SKIPPED, str(reason))
    return None
