"""Processes that hold plugins' objects, so that their code never runs in the caller's."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from denoisebench.api.errors import Crashed, InputError, Status
from denoisebench.processes.errors import described
from denoisebench.processes.process import Lost, Process

_Object = TypeVar("_Object")

SHARED = None
"""The owner of the process that plugins share for their first import."""

_SPARE = object()

_QUIET_BLAS = {"OPENBLAS_THREAD_TIMEOUT": "20"}
"""By default its idle threads spin, for longer than the import of NumPy takes."""

_held: list[Any] = []


class Hosts:
    """A process for each owner, started in `folder` when it is first needed."""

    def __init__(self, folder: Path, timeout: float) -> None:
        # Copies, since a plugin in this process may change them before one starts.
        self._start = partial(
            Process, folder, timeout, _QUIET_BLAS | dict(os.environ), list(sys.path)
        )
        self._processes: dict[object, Process] = {}

    def start_spare(self, preload: str) -> None:
        """Start a process for whichever owner is the first to need one."""
        self.process(_SPARE, preload)

    def process(self, owner: object, preload: str) -> Process:
        """An owner's process, or a new one if that has died."""
        if owner in self._processes and not self._processes[owner].is_alive:
            self.dismiss(owner)
        if owner not in self._processes:
            has_spare = _SPARE in self._processes
            self._processes[owner] = (
                self._processes.pop(_SPARE) if has_spare else self._start(preload)
            )
        return self._processes[owner]

    def make(self, owner: object, factory: Callable[..., _Object], *arguments: Any) -> _Object:
        """Make an object in an owner's process, and give a stand-in that has its methods."""
        process = self.process(owner, factory.__module__)
        return cast(_Object, _StandIn(process, process.call(_hold, factory, arguments)))

    def call(self, owner: object, function: Callable[..., _Object], *arguments: Any) -> _Object:
        """Call a function in an owner's process, which ends if the function raises.

        An earlier call may be to blame for that, so a fresh process has the last word.
        """
        process = self.process(owner, function.__module__)
        is_fresh = not process.was_called
        try:
            return cast(_Object, process.call(function, *arguments))
        except Exception as error:
            self.dismiss(owner)
            if is_fresh or (isinstance(error, Lost) and error.status is Status.TIMEOUT):
                raise
        return self.call(owner, function, *arguments)

    def dismiss(self, owner: object) -> None:
        """End an owner's process."""
        if process := self._processes.pop(owner, None):
            process.close()

    def close(self) -> None:
        """End them all."""
        for owner in list(self._processes):
            self.dismiss(owner)


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Turn whatever goes wrong in a plugin, outside any case, into a refusal that names it."""
    try:
        yield
    except InputError:
        raise
    except Lost as lost:
        raise Crashed(f"{culprit}: {lost}{lost.output.rstrip()}") from None
    except MemoryError as error:
        raise Crashed(f"{culprit} ran out of memory. {error}".strip()) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"{culprit}: {described(error)}") from error


class _StandIn:
    def __init__(self, process: Process, index: int) -> None:
        self._process, self._index = process, index

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._process.call, _call_held, self._index, name)


def _hold(factory: Callable[..., Any], arguments: tuple[Any, ...]) -> int:
    _held.append(factory(*arguments))
    return len(_held) - 1


def _call_held(index: int, name: str, *arguments: Any) -> Any:
    return getattr(_held[index], name)(*arguments)
