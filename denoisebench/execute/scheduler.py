"""Feeding a pool with batches of the right size, and handing each result to whoever waits."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from queue import Empty, SimpleQueue

from denoisebench.evaluation.result import Result
from denoisebench.execute.job import Job
from denoisebench.execute.pools.local import Pool
from denoisebench.execute.tasks import CaseTask, Task

Receive = Callable[[Result], None]

_BATCH_SECONDS = 0.1
_MAX_BATCH = 500
_SPEED_UP = 8


class Scheduler:
    """Sends tasks to a pool, and calls their receivers on the runner's own thread."""

    def __init__(
        self,
        pool: Pool,
        heartbeat: Callable[[], object] = lambda: None,
        on_idle: Callable[[], object] = lambda: None,
    ) -> None:
        self._pool, self._heartbeat, self._on_idle = pool, heartbeat, on_idle
        self._arrivals: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._in_flight = 0
        self._task_seconds: dict[str, float] = {}
        self._failed_setups: dict[object, Result] = {}

    def send(self, job: Job, tasks: Sequence[tuple[Task, Receive]]) -> None:
        """Submit tasks, waiting whenever enough are in flight, so that memory stays bounded."""
        unsent = deque(tasks)
        while unsent:
            self._wait_until(2 * self._pool.size() - 1)
            size = min(_BATCH_SECONDS // self._task_seconds.get(job.id, 1), _MAX_BATCH) or 1
            batch: deque[tuple[Task, Receive]] = deque()
            while unsent and len(batch) < size:
                task, receive = unsent.popleft()
                if self._failed_setups and (failure := self._failed_setups.get(_setup(job, task))):
                    receive(failure)
                else:
                    batch.append((task, receive))
            if batch:
                self._in_flight += 1
                deliver = partial(self._post, job, batch)
                self._pool.submit(job, [task for task, _ in batch], deliver)

    def make_room(self) -> None:
        """Wait until a worker is free, so that a large item is not loaded only to queue."""
        self._wait_until(self._pool.size() - 1)

    def finish(self) -> None:
        """Wait for every task that was sent."""
        self._wait_until(0)

    def _post(self, job: Job, batch: deque[tuple[Task, Receive]], sent: Result | Exception) -> None:
        def arrive() -> None:
            if isinstance(sent, Exception):
                raise sent
            task, receive = batch.popleft()
            self._in_flight -= not batch
            # Slow down at once, but speed up gradually, since the next item may be larger.
            earlier = self._task_seconds.get(job.id, _BATCH_SECONDS / _SPEED_UP)
            seconds = sent.details.pop("wall", _BATCH_SECONDS)
            self._task_seconds[job.id] = max(seconds, earlier / _SPEED_UP)
            if sent.details.get("in_setup"):  # Its other cases would fail alike.
                self._failed_setups[_setup(job, task)] = sent
            receive(sent)

        self._arrivals.put(arrive)

    def _wait_until(self, in_flight: int) -> None:
        while self._in_flight > in_flight or not self._arrivals.empty():
            self._heartbeat()
            if self._arrivals.empty():
                self._on_idle()
            try:
                arrive = self._arrivals.get(timeout=0.05)
            except Empty:
                self._pool.size()  # A cluster may have lost its last worker.
            else:
                arrive()


def _setup(job: Job, task: Task) -> object:
    """The same for tasks whose denoiser is set up alike."""
    at, tuned = (task.at, task.tuned) if isinstance(task, CaseTask) else (task.grid[0], {})
    depends_on_level = job.denoiser.per_level or job.training_grids
    return job.id, repr(tuned), at.level if depends_on_level else None
