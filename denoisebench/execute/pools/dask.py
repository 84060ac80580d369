"""A pool on dask.distributed.

Each Dask thread drives a worker process, so timeouts and crash isolation work as they do locally.
"""

import logging
import os
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cloudpickle

from denoisebench.api.errors import InputError, Status, Unavailable
from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Job
from denoisebench.execute.pools.dask_data import SharedData, pack
from denoisebench.execute.pools.dask_node import end_run, run_batch
from denoisebench.execute.pools.local import Deliver, Pool
from denoisebench.execute.tasks import Task, WorkerSettings
from denoisebench.suite.entry import Entry

if TYPE_CHECKING:
    from distributed import Client, Future

MAX_SHIPPED_BYTES = 2**29
"""Files past this total must be on a file system that the workers share."""

_CONNECT_SECONDS = 15
_RECOUNT_SECONDS = 2
_LEAST_PATIENCE = 15
_LOG = logging.getLogger(__name__)


@contextmanager
def dask_pool(
    settings: WorkerSettings, cluster: "str | Client", entries: Sequence[Entry]
) -> Iterator[Pool]:
    """A cluster's threads. A client that is handed over is left open."""
    client = _connect(cluster) if isinstance(cluster, str) else cluster
    run = _Run(client, settings, entries)
    try:
        yield Pool(lambda: max(run.count_threads(), 1), run.submit)
    finally:
        with suppress(Exception):  # The cluster may be gone already.
            run.close()
        if client is not cluster:
            client.close()


class _Run:
    """The batches of one run, on the client's side."""

    def __init__(
        self, client: "Client", settings: WorkerSettings, entries: Sequence[Entry]
    ) -> None:
        self._client, self._settings, self._id = client, settings, uuid.uuid4().hex
        self._files = cache(lambda: cloudpickle.dumps(_files_of(entries)))
        self._threads = lru_cache(1)(lambda _period: sum(client.nthreads().values()))
        self._data, self._is_closed = SharedData(client), False
        self._running: set[Future[Any]] = set()
        self._empty_since: float | None = None

    def count_threads(self) -> int:
        """Workers come and go, and those of a batch system may first wait in its queue."""
        now, patience = time.monotonic(), max(self._settings.timeout, _LEAST_PATIENCE)
        if count := self._threads(now // _RECOUNT_SECONDS):
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            _LOG.warning("The cluster has no workers. Waiting up to %g s for one.", patience)
        elif now > self._empty_since + patience:
            raise InputError(
                f"the cluster had no workers for {patience:g} s; start some, or raise --timeout"
            )
        return count

    def submit(self, job: Job, tasks: Sequence[Task], deliver: Deliver) -> None:
        while not self.count_threads():  # Data needs a worker to go to.
            time.sleep(0.1)
        self._send(job, tasks, deliver, is_retry=False)

    def close(self) -> None:
        self._is_closed = True
        if self._client.status == "running":
            self._client.cancel(list(self._running))
            self._data.release()
            self._client.run(end_run, self._id, on_error="ignore")

    def _send(self, job: Job, tasks: Sequence[Task], deliver: Deliver, *, is_retry: bool) -> None:
        share = partial(self._data.share, lasts=is_retry)
        pickled, large = pack(tasks)  # Dask would search anything but bytes for tasks of its own.
        future = self._client.submit(
            partial(run_batch, self._id, self._settings, job.owner, job.denoiser.gpu),
            share(self._files(), "files"),
            {key: share(parcel, key) for key, parcel in job.parcels.items()},
            pickled,
            list(map(share, large)),
            key=f"denoisebench-{uuid.uuid4().hex}",
        )
        self._running.add(future)
        future.add_done_callback(partial(self._relay, job, tasks, deliver, is_retry))

    def _relay(
        self,
        job: Job,
        tasks: Sequence[Task],
        deliver: Deliver,
        is_retry: bool,
        future: "Future[Any]",
    ) -> None:
        from distributed import KilledWorker

        self._running.discard(future)
        try:
            if future.cancelled() and not (is_retry or self._is_closed):  # Its data was lost.
                self._send(job, tasks, deliver, is_retry=True)
                return
            results = future.result()
        except KilledWorker as error:
            message = "each Dask worker that ran this case died"
            results = [Result(Status.FAILED, message, str(error)) for _ in tasks]
        except BaseException as error:  # Dask's CancelledError is not always an Exception.
            results = [InputError(f"the cluster failed: {type(error).__name__}: {error}")]
        for result in results:
            deliver(result)


def _connect(address: str) -> "Client":
    try:
        from distributed import Client
    except ImportError:
        raise Unavailable("a scheduler needs the `dask` extra: pip install '.[dask]'") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _files_of(entries: Sequence[Entry]) -> dict[Path, bytes]:
    """What a worker needs that installing the same packages would not give it."""
    names = {name for entry in entries for name in entry.fingerprint.named}
    names |= {name for e in entries if e.component.folder for name in e.fingerprint.code}
    files, room = {}, MAX_SHIPPED_BYTES
    for size, path in sorted((path.stat().st_size, path) for path in map(Path, names)):
        if (room := room - size) >= 0:
            files[Path(os.path.normpath(path))] = path.read_bytes()
    return files
