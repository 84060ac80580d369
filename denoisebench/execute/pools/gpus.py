"""One worker to a GPU: two would compete for its memory, and spoil each other's times."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple


class Gpu(NamedTuple):
    """A GPU that a worker has to itself."""

    name: str
    visible: str | None = None
    """Its worker's `CUDA_VISIBLE_DEVICES`, if that must change."""


def gpus_for(device: str) -> list[Gpu]:
    """Those that can serve a device. `cuda` is any that `CUDA_VISIBLE_DEVICES` lists."""
    if device != "cuda":
        return [Gpu(device)] if device else []
    listed = filter(None, map(str.strip, os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")))
    return [Gpu(f"cuda:{n}", each) for n, each in enumerate(listed)] or [Gpu("cuda:0")]


class GpuClaims:
    """Which GPUs are at work."""

    def __init__(self) -> None:
        self._busy: set[str] = set()
        self._changed = threading.Condition()

    @contextmanager
    def claim(self, device: str) -> Iterator[Gpu | None]:
        """Wait for a GPU that can serve a device. The CPU, named by no text, needs none."""
        if not (gpus := gpus_for(device)):
            yield None
            return
        with self._changed:
            gpu = self._changed.wait_for(lambda: [g for g in gpus if g.name not in self._busy])[0]
            self._busy.add(gpu.name)
        try:
            yield gpu
        finally:
            with self._changed:
                self._busy.remove(gpu.name)
                self._changed.notify_all()
