"""The worker processes of one run on one machine."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from denoisebench.api.environment import cache_folder
from denoisebench.api.errors import RemoteError, Status
from denoisebench.cache.kernels import ROOT_VARIABLE, kernel_root
from denoisebench.evaluation.result import Result
from denoisebench.execute.pools.gpus import Gpu, GpuClaims
from denoisebench.execute.tasks import Task, WorkerSettings
from denoisebench.execute.worker.work import work
from denoisebench.processes.process import Lost, Process
from denoisebench.processes.watch import Phase

_BLAS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_THREAD_VARIABLES = (
    *_BLAS,
    *("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS", "RAYON_NUM_THREADS"),
    *("ORT_INTRA_OP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "OPENCV_FOR_THREADS_NUM"),
    "NPROC",  # JAX
)


class _User(NamedTuple):
    """Whom a process serves, and on which GPU."""

    owner: object
    gpu: Gpu | None

    def likeness(self, other: "_User") -> int:
        """2 if `other` can have its process, and 1 if that must end to free the GPU's memory."""
        shares_gpu = self.gpu and other.gpu and self.gpu.name == other.gpu.name
        return 2 if self == other else int(bool(shares_gpu))


class WorkerProcesses:
    """Runs batches from any thread. A process serves one owner, and is replaced if it is lost."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._scratch = TemporaryDirectory(prefix="denoisebench-", ignore_cleanup_errors=True)
        self._settings = settings._replace(scratch=Path(self._scratch.name))
        self._lock, self._is_closed = threading.Lock(), False
        self._idle: dict[Process, _User] = {}
        """The user of each process that has nothing to do."""
        self._parcels: dict[Process, set[str]] = {}
        """What each process has been sent."""
        self._gpus = GpuClaims()

    def run(
        self,
        owner: object,
        parcels: dict[str, bytes],
        tasks: Sequence[Task],
        deliver: Callable[[Result], None],
        device: str = "",
    ) -> None:
        """Deliver a result for each task, in order. A crash or a hang costs its own task alone."""
        with self._gpus.claim(device) as gpu:
            self._run(_User(owner, gpu), parcels, tasks, deliver)

    def _run(
        self,
        user: _User,
        parcels: dict[str, bytes],
        tasks: Sequence[Task],
        deliver: Callable[[Result], None],
    ) -> None:
        done = 0

        def receive(result: Result) -> None:
            nonlocal done
            done += 1
            if result.status is Status.FAILED and process is not None:
                result.traceback += process.output()
            deliver(result)

        while done < len(tasks) and (process := self._take(user)):
            held = self._parcels[process]
            unsent = {key: parcel for key, parcel in parcels.items() if key not in held}
            held.update(unsent)
            try:
                request = self._settings, next(iter(parcels)), unsent, tasks[done:]
                process.call(work, *request, on_reply=receive)
            except (RemoteError, MemoryError) as error:
                if done < len(tasks):
                    receive(_result_of(error))
                process.close()
            with self._lock:
                self._idle[process] = user

    def close(self) -> None:
        """Stop all work and leave no process behind."""
        with self._lock, self._scratch, ThreadPoolExecutor() as threads:
            self._is_closed = True
            threads.map(Process.close, self._parcels)

    def _take(self, user: _User) -> Process | None:
        """One of the user's idle processes, or else a new one in place of another's."""
        with self._lock:
            if self._is_closed:
                return None
            if self._idle:
                process = max(self._idle, key=lambda each: self._idle[each].likeness(user))
                if self._idle.pop(process) == user and process.is_alive:
                    return process
                process.close()
                del self._parcels[process]
            settings = self._settings
            variables = os.environ | _variables(settings, user)
            process = Process(
                settings.folder, settings.timeout, variables, sys.path, work.__module__
            )
            self._parcels[process] = set()
            return process


def _result_of(error: Exception) -> Result:
    traceback = "".join([str(error), *getattr(error, "__notes__", ())])
    if not isinstance(error, Lost):
        return Result(Status.FAILED, str(error) or "out of memory", traceback)
    in_setup = error.status is Status.TIMEOUT and error.phase is not Phase.CALL
    return Result(error.status, str(error), traceback, details={"in_setup": in_setup})


def _variables(settings: WorkerSettings, user: _User) -> dict[str, str]:
    variables = dict.fromkeys(_THREAD_VARIABLES, str(settings.threads))
    if user.gpu and user.gpu.visible:
        variables["CUDA_VISIBLE_DEVICES"] = user.gpu.visible
    # Built-ins spend their threads in Numba, which rounds alike on any number.
    if user.owner is None:
        variables |= dict.fromkeys(_BLAS, "1")
    if data := os.environ.get("DENOISEBENCH_DATA"):  # Workers run in the suite's folder.
        variables["DENOISEBENCH_DATA"] = str(Path(data).expanduser().absolute())
    return variables | {
        "MKL_DYNAMIC": "FALSE",  # Or PyTorch would take fewer threads than the rest.
        "DENOISEBENCH_CACHE": str(cache_folder()),
        "DENOISEBENCH_OFFLINE": str(int(settings.offline)),
        ROOT_VARIABLE: str(kernel_root().parent),
    }
