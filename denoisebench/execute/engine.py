"""Executing a plan. For each source: make its jobs, tune them, and score their cases."""

import pickle
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, replace
from functools import cache
from math import prod
from typing import TYPE_CHECKING

from denoisebench.api.arrays import digest
from denoisebench.api.environment import is_offline
from denoisebench.api.errors import InputError, Skip
from denoisebench.cache.keys import joint_key, key_of, params_key, stamp_of, state_key
from denoisebench.cache.results import ResultCache
from denoisebench.cache.store import Store, database_file
from denoisebench.evaluation.sample import Coordinates
from denoisebench.execute.job import Case, Job
from denoisebench.execute.pools.local import Pool, available_cores, foreground_pool, local_pool
from denoisebench.execute.scheduler import Scheduler
from denoisebench.execute.scoring import Report, score
from denoisebench.execute.tasks import Settings
from denoisebench.execute.tuning import Tuner
from denoisebench.plan.held_out import training_for
from denoisebench.plan.plan import Plan
from denoisebench.plan.sources import Source
from denoisebench.suite.entry import Entry

if TYPE_CHECKING:
    from distributed import Client

_CHUNK_SAMPLES = 1000
_CHUNK_VALUES = 2**21


@dataclass(frozen=True)
class Options:
    """How a plan is run, as opposed to what it measures."""

    jobs: int | None
    timeout: float
    cache: bool
    cluster: "str | Client | None" = None
    foreground_row: int | None = None
    """Run this row of the results alone, in this process."""

    def __post_init__(self) -> None:
        if (self.jobs is not None and self.jobs < 1) or not 0 < self.timeout <= 1e8:
            raise InputError("jobs must be at least 1, and timeout from above 0 to 1e8 seconds")


def execute(
    plan: Plan,
    options: Options,
    report: Report,
    warn: Callable[[str], None],
    on_idle: Callable[[], object] = lambda: None,
) -> None:
    """Report each case's result as it arrives. `on_idle` is called while waiting for workers."""
    prints = [entry.fingerprint for entry in plan.entries]
    stamps = {path: stamp for each in prints for path, stamp in {**each.code, **each.named}.items()}

    def changed_file() -> str | None:
        return next((path for path, old in stamps.items() if stamp_of(path) != old), None)

    store = Store(database_file() if options.cache else None, warn, changed_file)
    with closing(store), _pool(plan, options) as pool:
        scheduler, results = Scheduler(pool, store.commit_if_due, on_idle), ResultCache(store)
        row, width, only = 0, len(plan.denoisers), options.foreground_row
        for source in plan.sources:
            jobs, tuner = _jobs(plan, source), Tuner(plan, source, scheduler, results)
            for chunk in _chunks(plan, source):
                wanted = [
                    (row + index * width + offset, job, at)
                    for offset, job in enumerate(jobs)
                    for index, at in enumerate(chunk)
                    if only is None or only == row + index * width + offset
                ]
                row += len(chunk) * width
                tuner.tune((job, at.level) for _, job, at in wanted)
                cases = [Case(n, job, at, tuner.choice(job, at)) for n, job, at in wanted]
                score(cases, plan, source, scheduler, results, report)
        scheduler.finish()


def _jobs(plan: Plan, source: Source) -> list[Job]:
    suite, model_key = plan.suite, None
    is_asked_for = any(entry.component.asks_for("model") for entry in plan.entries)
    if (model := source.data.model if is_asked_for else None) is not None:
        # How many items there are has no bearing on the model of each.
        params = {name: value for name, value in source.entry.params.items() if name != "count"}
        model_key = joint_key(source.entry.fingerprint.key, params_key(params), state_key(model))
    noise = None if source.has_real_noise else suite.noise
    shared = noise, {metric.name: metric for metric in suite.metrics}, suite.protocol, model

    @cache
    def training(train: Entry | None) -> tuple[bytes, str]:
        items = training_for(plan, train, source)
        return pickle.dumps(items), key_of(*map(digest, items))

    def job_of(denoiser: Entry) -> Job:
        job = Job(source.name, denoiser, *shared, "" if model is None else model_key)
        try:
            items, key = training(denoiser.train) if denoiser.learns else (b"", "")
        except Skip as reason:
            return replace(job, skip=str(reason))
        return replace(job, training=items, training_key=key)

    return list(map(job_of, plan.denoisers))


def _chunks(plan: Plan, source: Source) -> Iterator[list[Coordinates]]:
    """Runs of samples whose items fit in memory together."""
    chunk: list[Coordinates] = []
    values = 0
    for at in plan.grid(source):
        is_new = not chunk or at.item != chunk[-1].item
        if len(chunk) >= _CHUNK_SAMPLES or (is_new and values >= _CHUNK_VALUES):
            yield chunk
            chunk, values = [], 0
        values += prod(source.summaries[at.item].shape) if is_new else 0
        chunk.append(at)
    yield chunk


def _pool(plan: Plan, options: Options) -> AbstractContextManager[Pool]:
    cores = available_cores()
    size = min(options.jobs or cores, plan.size)
    code_key = joint_key(*{entry.fingerprint.key: 0 for entry in plan.entries}) or uuid.uuid4().hex
    threads, folder = max(cores // size, 1), plan.suite.folder
    settings = Settings(folder, options.timeout, threads, code_key, options.cache, is_offline())
    if options.foreground_row is not None:
        return foreground_pool(settings)
    if options.cluster is None:
        return local_pool(settings, size)
    from denoisebench.execute.pools.dask import dask_pool

    return dask_pool(settings, options.cluster, plan.entries)
