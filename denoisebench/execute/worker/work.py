"""A worker's whole job: answer each task of a batch with a result.

These are the `details` that it adds to a result, and what reads them:

    noise_checksum, conditions, exhibits    The rows and the manifest.
    sigma, told, is_erratic                 The same: the true σ; a `Told`; a repeat differed.
    choices, defaults, trials               Tuning: what a search chose, and how to check it.
    is_partial                              The same: a setting gave no score, but might later.
    digest                                  Scoring: what a probe gave.
    reads, is_mismatched                    The cache: files read; other code than the runner's.
    preview_shape, preview_crop             The same: a preview's shape, and the crop asked for.
    is_only_saved                           The same: the estimate is not for it to keep.
    preview_box                             The report: where an image's preview lies.
    wall, in_setup                          The scheduler: the task's time; it failed in set-up.
"""

import time
from collections.abc import Iterator, Sequence
from functools import cache

from denoisebench.evaluation.result import Result
from denoisebench.execute.tasks import CaseTask, Task, WorkerSettings
from denoisebench.execute.worker.cases import run_case
from denoisebench.execute.worker.trials import run_search
from denoisebench.execute.worker.worker import Worker
from denoisebench.processes.watch import WATCH, Phase

_worker = cache(Worker)


def work(
    settings: WorkerSettings, job_id: str, parcels: dict[str, bytes], tasks: Sequence[Task]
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
        WATCH.restart(Phase.CALL)
        result.details |= worker.provenance() | {"wall": time.perf_counter() - start}
        yield result
