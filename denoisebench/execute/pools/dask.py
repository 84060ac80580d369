"""A pool on dask.distributed.

Each Dask thread drives a worker process, so timeouts and crash isolation work as they do locally.
"""

import logging
import os
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cloudpickle

from denoisebench.api.errors import InputError, Status, Unavailable
from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Job
from denoisebench.execute.pools.local import Deliver, Pool
from denoisebench.execute.pools.processes import WorkerProcesses
from denoisebench.execute.tasks import Task, WorkerSettings
from denoisebench.suite.entry import Entry

if TYPE_CHECKING:
    from distributed import Client, Future

MAX_SHIPPED_BYTES = 2**29
"""Files past this total must be on a file system that the workers share."""

_CONNECT_SECONDS = 15
_RECOUNT_SECONDS = 2
_IDLE_SECONDS = 60
_LEAST_PATIENCE = 15
_LOG = logging.getLogger(__name__)


@contextmanager
def dask_pool(
    settings: WorkerSettings, cluster: "str | Client", entries: Sequence[Entry]
) -> Iterator[Pool]:
    """A cluster's threads. A client that is handed over is left open."""
    client = _connect(cluster) if isinstance(cluster, str) else cluster
    run = uuid.uuid4().hex
    shared: dict[str, Future[Any]] = {}
    running: set[Future[Any]] = set()
    patience, empty_since = max(settings.timeout, _LEAST_PATIENCE), None

    @lru_cache(1)
    def count_threads(_period: float) -> int:
        """Workers come and go, and those of a batch system may first wait in its queue."""
        nonlocal empty_since
        if count := sum(client.nthreads().values()):
            empty_since = None
        elif empty_since is None:
            empty_since = time.monotonic()
            _LOG.warning("The cluster has no workers. Waiting up to %g s for one.", patience)
        elif time.monotonic() > empty_since + patience:
            raise InputError(
                f"the cluster had no workers for {patience:g} s; start some, or raise --timeout"
            )
        return max(count, 1)

    def share(key: str, pickled: bytes) -> "Future[Any]":
        """As a task, which Dask runs again if the worker that held its result is lost."""
        if key not in shared:
            shared[key] = client.submit(bytes, pickled, key=f"parcel-{run}-{key}")
        return shared[key]

    def submit(job: Job, tasks: Sequence[Task], deliver: Deliver) -> None:
        files = shared.get("files") or share("files", cloudpickle.dumps(_files_of(entries)))
        parcels = {key: share(key, parcel) for key, parcel in job.parcels.items()}
        # Dask would search anything but bytes for tasks of its own.
        batch = (
            partial(_run_batch, run, settings, job.owner, job.denoiser.gpu),
            files,
            parcels,
            cloudpickle.dumps(tasks),
        )
        running.add(future := client.submit(*batch, key=f"denoisebench-{uuid.uuid4().hex}"))
        future.add_done_callback(partial(relay, len(tasks), deliver))

    def relay(count: int, deliver: Deliver, future: "Future[Any]") -> None:
        from distributed import KilledWorker

        running.discard(future)
        try:
            results = future.result()
        except KilledWorker as error:
            message = "each Dask worker that ran this case died"
            results = [Result(Status.FAILED, message, str(error)) for _ in range(count)]
        except BaseException as error:  # Dask's CancelledError is not always an Exception.
            results = [InputError(f"the cluster failed: {type(error).__name__}: {error}")]
        for result in results:
            deliver(result)

    try:
        yield Pool(lambda: count_threads(time.monotonic() // _RECOUNT_SECONDS), submit)
    finally:
        with suppress(Exception):  # The cluster may be gone already.
            if client.status == "running":
                client.cancel([*running, *shared.values()])
                client.run(_end_run, run, on_error="ignore")
        if client is not cluster:
            client.close()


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


class _Node:
    """One run's worker processes on one Dask worker, and the suite's files if it lacks them."""

    def __init__(self, settings: WorkerSettings, files: Mapping[Path, bytes]) -> None:
        self.resources, self.busy = ExitStack(), 0
        self.timer: threading.Timer | None = None
        is_shared = all(
            path.is_file() and path.read_bytes() == data for path, data in files.items()
        )
        if not is_shared or not settings.folder.is_dir():
            root = self.resources.enter_context(tempfile.TemporaryDirectory(prefix="denoisebench-"))
            settings = settings._replace(folder=Path(root, *settings.folder.parts[1:]))
            settings.folder.mkdir(parents=True, exist_ok=True)
            for path, data in files.items():
                (copy := Path(root, *path.parts[1:])).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
        self.folder, self.workers = settings.folder, WorkerProcesses(settings)
        self.resources.callback(self.workers.close)


_NODES: dict[str, _Node] = {}
_LOCK = threading.Lock()


def _run_batch(
    run: str,
    settings: WorkerSettings,
    owner: object,
    device: str,
    files: bytes,
    parcels: dict[str, bytes],
    tasks: bytes,
) -> list[Result]:
    with _LOCK:
        node = _NODES[run] = _NODES.get(run) or _Node(settings, cloudpickle.loads(files))
        node.busy += 1
    try:
        results: list[Result] = []
        node.workers.run(owner, parcels, cloudpickle.loads(tasks), results.append, device)
        return results
    finally:
        with _LOCK:
            node.busy -= 1
            if node.timer is not None:
                node.timer.cancel()
            # A client that was killed cannot say that its run is over.
            node.timer = threading.Timer(_IDLE_SECONDS, _end_run, [run], {"if_idle": True})
            node.timer.daemon = True
            node.timer.start()


def _end_run(run: str, *, if_idle: bool = False) -> None:
    with _LOCK:
        if run in _NODES and not (if_idle and _NODES[run].busy):
            _NODES.pop(run).resources.close()
