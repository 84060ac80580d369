"""Sending each large piece of data to a Dask cluster once, however many batches need it."""

import hashlib
import pickle
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import cloudpickle

if TYPE_CHECKING:
    from distributed import Client, Future

_LARGE_BYTES = 2**18
_KEPT_BYTES = 2**30
"""Past this, the cluster may forget the pieces that were needed longest ago."""


def pack(value: object) -> tuple[bytes, list[memoryview]]:
    """A pickle, and the large arrays that were left out of it."""
    large: list[memoryview] = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        if (view := buffer.raw()).nbytes >= _LARGE_BYTES:
            large.append(view)
        return view.nbytes < _LARGE_BYTES

    return cloudpickle.dumps(value, 5, is_small), large


def unpack(pickled: bytes, large: Sequence[bytes]) -> Any:
    """What was packed. Its arrays are copies, and so can be written to."""
    return pickle.loads(pickled, buffers=map(bytearray, large))


class SharedData:
    """The pieces that one run has put on a cluster."""

    def __init__(self, client: "Client") -> None:
        self._client, self._lock = client, threading.Lock()
        self._pieces: dict[object, tuple[Future[Any], int]] = {}
        self._bytes = 0

    def share(self, data: bytes | memoryview, key: str = "", *, lasts: bool) -> "Future[Any]":
        """A future of some data, which is known by `key` or else by its hash.

        A large piece goes to a worker, and is lost with that. One that `lasts` goes as a task,
        which the scheduler must keep.
        """
        lasts = lasts or len(data) < _LARGE_BYTES
        known_as = key or hashlib.sha256(data).digest(), lasts
        with self._lock:
            future, size = self._pieces.pop(known_as, (None, 0))
            self._bytes -= size
            if future is None or future.status not in ("pending", "finished"):
                future = self._send(bytes(data), lasts)
            while self._bytes > _KEPT_BYTES:
                self._bytes -= self._pieces.pop(next(iter(self._pieces)))[1]
            self._pieces[known_as] = future, len(data)
            self._bytes += len(data)
            return future

    def release(self) -> None:
        """Let the cluster forget them all."""
        self._client.cancel([future for future, _ in list(self._pieces.values())])

    def _send(self, data: bytes, lasts: bool) -> "Future[Any]":
        with suppress(OSError):  # The worker that was to get it has gone.
            if not lasts:
                return self._client.scatter([data], hash=False)[0]  # type: ignore[no-any-return]
        return self._client.submit(bytes, data, pure=False)
