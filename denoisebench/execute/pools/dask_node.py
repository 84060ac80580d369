"""A Dask worker's side of a run. Each of its threads drives a worker process."""

import pickle
import tempfile
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from denoisebench.evaluation.result import Result
from denoisebench.execute.pools.dask_data import unpack
from denoisebench.execute.pools.processes import WorkerProcesses
from denoisebench.execute.tasks import WorkerSettings

_IDLE_SECONDS = 60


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


def run_batch(
    run: str,
    settings: WorkerSettings,
    owner: object,
    device: str,
    files: bytes,
    parcels: dict[str, bytes],
    tasks: bytes,
    large: list[bytes],
) -> list[Result]:
    """Carry out packed tasks in a worker process of this run."""
    with _LOCK:
        node = _NODES[run] = _NODES.get(run) or _Node(settings, pickle.loads(files))
        node.busy += 1
    try:
        results: list[Result] = []
        node.workers.run(owner, parcels, unpack(tasks, large), results.append, device)
        return results
    finally:
        with _LOCK:
            node.busy -= 1
            if node.timer is not None:
                node.timer.cancel()
            # A client that was killed cannot say that its run is over.
            node.timer = threading.Timer(_IDLE_SECONDS, end_run, [run], {"if_idle": True})
            node.timer.daemon = True
            node.timer.start()


def end_run(run: str, *, if_idle: bool = False) -> None:
    """End the worker processes of a run here."""
    with _LOCK:
        if run in _NODES and not (if_idle and _NODES[run].busy):
            _NODES.pop(run).resources.close()
