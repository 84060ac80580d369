"""The worker processes of one run on one machine."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from denoisebench.api.environment import cache_folder
from denoisebench.api.errors import Status
from denoisebench.cache.kernels import ROOT_VARIABLE, kernel_root
from denoisebench.evaluation.result import Result
from denoisebench.execute.tasks import Settings, Task
from denoisebench.execute.worker.work import work_apart
from denoisebench.processes.process import Lost, Process


class Workers:
    """Runs batches from any thread, each in a process that is replaced if it is lost."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock, self._is_closed = threading.Lock(), False
        self._idle: list[Process] = []
        self._holds: dict[Process, set[str]] = {}
        """The parcels that each process has been sent."""

    def run(
        self, parcels: dict[str, bytes], tasks: Sequence[Task], deliver: Callable[[Result], None]
    ) -> None:
        """Deliver a result for each task, in order. A crash or a hang costs its own task alone."""
        done = 0

        def receive(result: Result) -> None:
            nonlocal done
            done += 1
            if result.status is Status.FAILED:
                result.traceback += process.output()
            deliver(result)

        while done < len(tasks):
            with self._lock:
                if self._is_closed:
                    return
                process = self._take()
            held = self._holds[process]
            unsent = {key: parcel for key, parcel in parcels.items() if key not in held}
            held.update(unsent)
            try:
                request = self._settings, next(iter(parcels)), unsent, tasks[done:]
                process.call(work_apart, *request, on_reply=receive)
            except Lost as lost:
                if done < len(tasks):
                    done += 1
                    details = {"in_setup": lost.status is Status.TIMEOUT and not lost.in_call}
                    deliver(Result(lost.status, str(lost), f"{lost}{lost.output}", details=details))
            self._idle.append(process)

    def close(self) -> None:
        """Stop all work and leave no process behind."""
        with self._lock, ThreadPoolExecutor() as threads:
            self._is_closed = True
            threads.map(Process.close, self._holds)

    def _take(self) -> Process:
        while self._idle:
            if (process := self._idle.pop()).is_alive:
                return process
            process.close()
            del self._holds[process]
        process = Process(self._settings.folder, self._settings.timeout, _variables(self._settings))
        self._holds[process] = set()
        return process


def _variables(settings: Settings) -> dict[str, str]:
    variables = {
        # The rounding of a threaded BLAS depends on the number of threads, and scores must not.
        **dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"),
        "DENOISEBENCH_CACHE": str(cache_folder()),
        "DENOISEBENCH_OFFLINE": str(int(settings.offline)),
        "NUMBA_CACHE_DIR": str(kernel_root() / f"plugins-{settings.code_key}"),
        ROOT_VARIABLE: str(kernel_root().parent),
    }
    for name in ("NUMBA_NUM_THREADS", "OMP_NUM_THREADS"):  # The user may ask for fewer, not more.
        if not os.environ.get(name, "").isdecimal() or int(os.environ[name]) > settings.threads:
            variables[name] = str(settings.threads)
    if data := os.environ.get("DENOISEBENCH_DATA"):  # Workers run in the suite's folder.
        variables["DENOISEBENCH_DATA"] = str(Path(data).expanduser().absolute())
    return variables
