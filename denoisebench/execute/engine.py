"""Executing a plan: make its jobs, tune them, check what the cache holds, and score the rest."""

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import islice

from denoisebench.api.errors import Skip
from denoisebench.cache.keys import key_of, stamp_of
from denoisebench.cache.results import ResultCache
from denoisebench.cache.store import Store, database_file
from denoisebench.execute.case import Case
from denoisebench.execute.job import Job
from denoisebench.execute.pools.choice import Options, open_pool
from denoisebench.execute.pools.gpus import gpus_for
from denoisebench.execute.pools.local import foreground_pool
from denoisebench.execute.scheduler import Scheduler
from denoisebench.execute.scoring import OnResult, Scorer
from denoisebench.execute.tuning import Tuner
from denoisebench.plan.held_out import training_for, training_grids
from denoisebench.plan.plan import Plan
from denoisebench.plan.scenario import Scenario
from denoisebench.plan.sources import Source, Summary
from denoisebench.suite.entry import Entry


def execute(
    plan: Plan,
    options: Options,
    report: OnResult,
    warn: Callable[[str], None],
    on_idle: Callable[[], object] = lambda: None,
) -> None:
    """Report each case's result as it arrives. `on_idle` is called while waiting for workers."""
    stamps = {path: old for entry in plan.entries for path, old in entry.fingerprint.files.items()}

    def changed_file() -> str | None:
        return next((path for path, old in stamps.items() if stamp_of(path) != old), None)

    # Each owner needs fresh processes, so its jobs are kept together, across scenarios.
    by_owner: dict[object, dict[Scenario, list[Job]]] = {}
    for scenario, job in _jobs(plan):
        by_owner.setdefault(job.owner, {}).setdefault(scenario, []).append(job)
    waiting = list(by_owner.values())

    store = Store(database_file() if options.cache else None, warn, changed_file)
    with closing(store), open_pool(plan, options, warn) as pool:
        scheduler, results = Scheduler(pool, store.commit_if_due, on_idle), ResultCache(store)
        tuner = Tuner(plan, scheduler, results)
        scorer = Scorer(plan, scheduler, results, tuner, report, gives_estimates=options.estimates)
        while waiting:
            size = _wave_size(waiting[: pool.size()])
            wave, waiting = [each for own in waiting[:size] for each in own.items()], waiting[size:]
            if sum(tuner.tune(scenario, jobs) for scenario, jobs in wave):
                scheduler.finish()
            if sum(scorer.probe(scenario, jobs) for scenario, jobs in wave):
                scheduler.finish()
            for scenario, jobs in wave:
                scorer.score(scenario, jobs)
        scheduler.finish()


def _wave_size(owners: Sequence[Mapping[Scenario, list[Job]]]) -> int:
    """How many can run together. Two on one GPU would take turns, and reload their models."""
    taken: set[str] = set()
    for count, own in enumerate(owners):
        devices = {job.denoiser.gpu for jobs in own.values() for job in jobs}
        if taken & (wanted := {gpu.name for each in devices for gpu in gpus_for(each)}):
            return count
        taken |= wanted
    return len(owners)


def execute_in_foreground(plan: Plan, row: int, report: OnResult) -> None:
    """Run one row of the results in this process, with no cache, and let any exception out."""
    width = len(plan.denoisers)
    for scenario, job in _jobs(plan):
        index, offset = divmod(row - job.first_row, width)
        if offset == 0 and index < scenario.size:
            break
    at = next(islice(scenario.grid(), index, None))
    scheduler, results = Scheduler(foreground_pool(plan.suite.folder)), ResultCache(Store())
    tuner = Tuner(plan, scheduler, results)
    tuner.tune(scenario, [job], [at.level])
    scheduler.finish()
    case = Case(row, job, at, tuner.choice(job, at))
    Scorer(plan, scheduler, results, tuner, report).send(scenario, [case])
    scheduler.finish()


def _jobs(plan: Plan) -> Iterator[tuple[Scenario, Job]]:
    suite, first_row = plan.suite, 0
    metrics, pickled = {metric.name: metric for metric in suite.metrics}, dict[str, bytes]()

    @cache
    def training(train: Entry | None, source: Source) -> tuple[bytes, str]:
        items = training_for(plan, train, source)
        key = key_of(*(tuple(Summary.of(item)) for item in items))
        return pickled.get(key) or pickled.setdefault(key, pickle.dumps(items)), key

    for scenario in plan.scenarios:
        source, noise = scenario.source, scenario.noise.entry if scenario.noise else None
        for row, denoiser in enumerate(plan.denoisers, first_row):
            job = Job(source.name, row, denoiser, noise, metrics, scenario.protocol)
            if any("model" in entry.asks_for for entry in job.entries):
                (model, key), is_ours = source.model, source.entry.is_built_in
                job = replace(job, model=model, model_key=key, is_model_ours=is_ours)
            try:
                if denoiser.learns:
                    items, key = training(denoiser.train, source)
                    job = replace(job, training=items, training_key=key)
                    if denoiser.fits_each_level:
                        grids = training_grids(pickle.loads(items), scenario)
                        job = replace(job, training_grids=grids)
            except Skip as reason:
                job = replace(job, skip=str(reason))
            yield scenario, job
        first_row += scenario.size * len(plan.denoisers)
