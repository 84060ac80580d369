"""Pools on this machine: worker processes, or the foreground."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from denoisebench.api.environment import DEFAULT_TIMEOUT, is_offline
from denoisebench.api.errors import Status
from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Job
from denoisebench.execute.pools.processes import WorkerProcesses
from denoisebench.execute.tasks import Task, WorkerSettings
from denoisebench.execute.worker.work import work

Deliver = Callable[[Result | Exception], None]
"""Takes each task's result in order, from any thread, or an error that ends the run."""


class Pool(NamedTuple):
    """Somewhere to run batches of one job's tasks."""

    size: Callable[[], int]
    """How many batches it can run at once."""
    submit: Callable[[Job, Sequence[Task], Deliver], None]


@contextmanager
def local_pool(settings: WorkerSettings) -> Iterator[Pool]:
    """Worker processes, which start only once there is work for them."""
    with (
        ThreadPoolExecutor(settings.workers, "denoisebench") as threads,
        closing(WorkerProcesses(settings)) as workers,
    ):

        def submit(job: Job, tasks: Sequence[Task], deliver: Deliver) -> None:
            def relay(done: Future[None]) -> None:
                if isinstance(error := done.exception(), Exception):
                    deliver(error)

            batch = job.owner, job.parcels, tasks, deliver, job.denoiser.gpu
            threads.submit(workers.run, *batch).add_done_callback(relay)

        yield Pool(lambda: settings.workers, submit)


def foreground_pool(folder: Path) -> Pool:
    """No isolation at all: exceptions, prints and breakpoints reach the user."""
    settings = WorkerSettings(folder, DEFAULT_TIMEOUT, 1, 1, use_cache=False, offline=is_offline())

    def submit(job: Job, tasks: Sequence[Task], deliver: Deliver) -> None:
        for result in work(settings, job.id, job.parcels, tasks):
            if result.status is Status.FAILED:
                result.or_raise()
            deliver(result)

    return Pool(lambda: 1, submit)
