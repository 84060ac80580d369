"""The parent's side: start a process, call functions in it, and tell how it was lost.

`multiprocessing` would import the user's script again in each child, and cannot start one from
inside a Dask worker. A plain subprocess with two pipes has neither problem.
"""

import fcntl
import io
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle

from denoisebench.api.errors import Status
from denoisebench.processes.serve import READY
from denoisebench.processes.watch import Phase

_BOOT = (
    "import sys; sys.path[:] = sys.argv[2:]; timeout = float(sys.argv[1]); del sys.argv[1:]; "
    "from denoisebench.processes.serve import serve; serve(timeout)"
)
_TICK = 0.05
_TAIL_BYTES = 16_000
_MAX_LOG_BYTES = 2**19


class Lost(Exception):
    """A process died, or was stopped for taking too long."""

    def __init__(self, message: str, status: Status, in_call: bool, output: str) -> None:
        super().__init__(message)
        self.status, self.in_call, self.output = status, in_call, output


class Process:
    """A fresh Python in `folder`. It dies with this one, and so do its own children."""

    def __init__(self, folder: Path, timeout: float, variables: Mapping[str, str]) -> None:
        self._timeout, self._phase, self._seconds_left = timeout, Phase.DONE, 0.0
        self._lock, self._is_greeted = threading.RLock(), False
        # A file and not a pipe, so that its last words are there as soon as it has died.
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        path = [str(Path(entry).absolute()) for entry in sys.path]
        lifeline, anchor = os.pipe()
        self._anchor = os.fdopen(anchor, "wb")
        self._popen = subprocess.Popen(
            [sys.executable, "-u", "-c", _BOOT, str(timeout), *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=folder,
            env={**os.environ, "PYTHONHASHSEED": "0", "MPLBACKEND": "agg", **variables},
            start_new_session=True,
            pass_fds=[lifeline],
        )
        if sys.platform == "linux":  # Have it killed if this process dies, even by `kill -9`.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, -self._popen.pid)
            fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        os.close(lifeline)
        assert self._popen.stdin and self._popen.stdout  # noqa: PT018
        self._requests, self._pipe = (
            self._popen.stdin,
            _BatchingPipe(self._popen.stdout.fileno(), closefd=False),
        )
        self._replies = io.BufferedReader(self._pipe, 2**16)

    @property
    def is_alive(self) -> bool:
        """Whether it can still take calls."""
        return self._popen.poll() is None

    def call(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        on_reply: Callable[[Any], None] | None = None,
    ) -> Any:
        """Call a function there. What a generator yields goes to `on_reply`, on another thread.

        Raises:
            Lost: The process died, or overran the time limit of a phase.
        """
        ending: list[Any] = []
        self.output()
        self._enter(Phase.SETUP)
        talk = threading.Thread(
            target=self._talk, args=((function, arguments), on_reply, ending), daemon=True
        )
        talk.start()
        # Counting ticks, not the time of day, spares a run that was suspended for a while.
        while talk.is_alive() and self.is_alive and self._seconds_left > 0:
            talk.join(_TICK)
            self._seconds_left -= _TICK
            self._trim_log()
        if not ending:
            raise self._lost(talk)
        return ending[0]

    def output(self) -> str:
        """The end of what it has printed since the last look, as a paragraph for a traceback."""
        text = self._cut_log().decode(errors="replace")
        return f"\nThe worker's last output:\n{text}" if text else ""

    def close(self) -> None:
        """End it. An idle one may first run its exit handlers."""
        with suppress(OSError, subprocess.TimeoutExpired):
            if self._phase is Phase.DONE:
                self._requests.close()
                self._popen.wait(2)
        self._kill()
        with self._lock:
            for file in (self._requests, self._popen.stdout, self._log, self._anchor):
                with suppress(OSError):
                    file.close()  # type: ignore[union-attr]

    def _enter(self, phase: Phase) -> None:
        self._phase, self._seconds_left = phase, phase.limit(self._timeout) + 3 * _TICK

    def _talk(
        self, request: object, on_reply: Callable[[Any], None] | None, ending: list[Any]
    ) -> None:
        with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            self._pipe.may_pause = False
            cloudpickle.dump(request, self._requests)
            self._requests.flush()
            # What Python printed as it started, such as a site's greeting, comes first.
            self._is_greeted = self._is_greeted or any(
                line.endswith(READY) for line in self._replies
            )
            while not ending:
                phase, value = pickle.load(self._replies)
                self._enter(phase)
                if phase is Phase.DONE:
                    ending.append(value)
                elif value is not None and on_reply is not None:
                    self._pipe.may_pause = True
                    on_reply(value)

    def _lost(self, talk: threading.Thread) -> Lost:
        status, message = Status.FAILED, "the worker stopped answering"
        if self._seconds_left <= 0:
            limit = self._phase.limit(self._timeout)
            status, message = Status.TIMEOUT, f"{self._phase.value} was stopped after {limit:g} s"
        else:
            with suppress(subprocess.TimeoutExpired):
                message = _cause_of_death(self._popen.wait(1))
        self._kill()
        talk.join(5)  # Replies that were sent in time may still be in the pipe.
        return Lost(message, status, self._phase is Phase.CALL, self.output())

    def _kill(self) -> None:
        with suppress(OSError):
            os.killpg(self._popen.pid, signal.SIGKILL)
        self._popen.wait()

    def _trim_log(self) -> None:
        """Keep only the end, so that a print in an endless loop cannot fill a disk."""
        with self._lock:
            if not self._log.closed and self._log.tell() > _MAX_LOG_BYTES:
                self._log.write(self._cut_log())

    def _cut_log(self) -> bytes:
        """The child shares the file's position, so it goes on writing from the start."""
        with self._lock:
            if self._log.closed or not (size := self._log.tell()):
                return b""
            self._log.seek(max(size - _TAIL_BYTES, 0))
            tail = self._log.read(_TAIL_BYTES)
            self._log.truncate(self._log.seek(0))
            return tail


class _BatchingPipe(io.FileIO):
    """Lets small replies pile up, since waking for each would cost more than a small case does."""

    may_pause = _is_trickling = False

    def readinto(self, buffer: Any) -> int:
        if self.may_pause and self._is_trickling:
            time.sleep(0.002)
        count = super().readinto(buffer) or 0
        # Less than any system's pipe holds, so a large reply in small pieces is never held up.
        self._is_trickling = count < 2**11
        return count


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"the worker exited with code {code if code < 256 else hex(code)}"
    hint = ", perhaps for lack of memory" if code == -9 else ""
    return f"the worker died of signal {-code} ({signal.strsignal(-code)}){hint}"
