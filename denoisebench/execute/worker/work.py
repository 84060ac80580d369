"""A worker's whole job: answer each task of a batch with a result."""

import time
from collections.abc import Iterator, Sequence
from functools import cache

from denoisebench.evaluation.result import Result
from denoisebench.execute.tasks import CaseTask, Settings, Task
from denoisebench.execute.worker.cases import run_case
from denoisebench.execute.worker.trials import run_search
from denoisebench.execute.worker.worker import Worker
from denoisebench.processes.watch import WATCH, Phase

_worker = cache(Worker)


def work(
    settings: Settings, job_id: str, parcels: dict[str, bytes], tasks: Sequence[Task]
) -> Iterator[Result]:
    """Carry out some tasks of a job. `parcels` holds what this worker has not been sent before."""
    worker = _worker(settings)
    with WATCH.setting_up():
        worker.begin(job_id, parcels)
    for task in tasks:
        start, worker.running = time.perf_counter(), worker.job.denoiser.component
        try:
            result = (
                run_case(worker, task) if isinstance(task, CaseTask) else run_search(worker, task)
            )
        except (Exception, SystemExit) as error:
            result = Result.of_error(error, worker.running)
        if WATCH.phase is Phase.SETUP and result.traceback:
            result.details["in_setup"] = True
        WATCH.phase = Phase.CALL
        result.details |= worker.provenance() | {"wall": time.perf_counter() - start}
        yield result
