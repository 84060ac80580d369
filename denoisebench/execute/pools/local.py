"""Pools on this machine: worker processes, or the foreground."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing, contextmanager
from typing import NamedTuple

from denoisebench.api.errors import Status
from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Job
from denoisebench.execute.pools.workers import Workers
from denoisebench.execute.tasks import Settings, Task
from denoisebench.execute.worker.work import work

Deliver = Callable[[Result | Exception], None]
"""Takes each task's result in order, from any thread, or an error that ends the run."""


class Pool(NamedTuple):
    """Somewhere to run batches of one job's tasks."""

    size: Callable[[], int]
    """How many batches it can run at once."""
    submit: Callable[[Job, Sequence[Task], Deliver], object]


def available_cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(settings: Settings, size: int) -> Iterator[Pool]:
    """Worker processes, which start only once there is work for them."""
    with ThreadPoolExecutor(size, "denoisebench") as threads, closing(Workers(settings)) as workers:

        def run(parcels: dict[str, bytes], tasks: Sequence[Task], deliver: Deliver) -> None:
            try:
                workers.run(parcels, tasks, deliver)
            except Exception as error:
                deliver(error)

        yield Pool(lambda: size, lambda job, *batch: threads.submit(run, job.parcels, *batch))


@contextmanager
def foreground_pool(settings: Settings) -> Iterator[Pool]:
    """No isolation at all: exceptions, prints and breakpoints reach the user."""

    def submit(job: Job, tasks: Sequence[Task], deliver: Deliver) -> None:
        with chdir(settings.folder):
            for result in work(settings, job.id, job.parcels, tasks):
                if result.status is Status.FAILED:
                    result.or_raise()
                deliver(result)

    yield Pool(lambda: 1, submit)
