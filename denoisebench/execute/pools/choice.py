"""Choosing a pool, and how many workers and threads this machine can afford."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from math import prod
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING

from denoisebench.api.environment import is_offline
from denoisebench.api.errors import InputError
from denoisebench.api.text import counted
from denoisebench.execute.pools.local import Pool, local_pool
from denoisebench.execute.tasks import WorkerSettings
from denoisebench.plan.plan import Plan

if TYPE_CHECKING:
    from distributed import Client

_WORKER_BYTES = 250_000_000
_BYTES_PER_VALUE = 6 * 8
"""A case's clean, noisy, given and returned arrays, the runner's copy, and one to work in."""


@dataclass(frozen=True)
class Options:
    """How a plan is run, as opposed to what it measures."""

    jobs: int | None
    threads: int | None
    timeout: float
    cache: bool
    cluster: "str | Client | None" = None
    estimates: bool = False
    """Every case is to give its estimate, for the run folder."""

    def __post_init__(self) -> None:
        counts = [count for count in (self.jobs, self.threads) if count is not None]
        if not all(isinstance(count, Integral) and count >= 1 for count in counts):
            raise InputError("jobs and threads must be whole numbers, and at least 1")
        if not 0 < self.timeout <= 1e8:
            raise InputError("timeout must be above 0, and at most 1e8 seconds")


def open_pool(
    plan: Plan, options: Options, warn: Callable[[str], None]
) -> AbstractContextManager[Pool]:
    """The pool that the options ask for."""
    settings = partial(
        WorkerSettings,
        folder=plan.suite.folder,
        timeout=options.timeout,
        use_cache=options.cache,
        offline=is_offline(),
    )
    if options.cluster is not None:
        from denoisebench.execute.pools.dask import dask_pool

        remote = settings(workers=0, threads=options.threads or 1, is_remote=True)
        return dask_pool(remote, options.cluster, plan.entries)
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    workers = min(options.jobs or max(cores // (options.threads or 1), 1), plan.size)
    if workers > 1:
        largest = max(prod(item.shape) for each in plan.sources for item in each.summaries.values())
        affordable = max(free_memory() // (_WORKER_BYTES + _BYTES_PER_VALUE * largest), 1)
        if affordable < workers:
            warn(f"memory allowed {counted(affordable, 'worker')}, and not {workers}")
            workers = affordable
    threads = options.threads or min([max(cores // workers, 1), *_threads_asked_for()])
    return local_pool(settings(workers=workers, threads=threads))


def free_memory() -> int:
    """In bytes, within the limit of a container if there is one."""
    import psutil

    free = psutil.virtual_memory().available
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            total = int(Path("/sys/fs/cgroup", limit).read_text())
            free = min(free, total - psutil.Process().memory_info().rss)
    return free


def _threads_asked_for() -> list[int]:
    """A batch system or a user may have set a limit for every program."""
    texts = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return [int(text) for text in texts if text.isdecimal() and int(text)]
