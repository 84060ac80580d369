"""The parent's side: start a process, call functions in it, and tell how it was lost.

`multiprocessing` would import the user's script again in each child, and cannot start one from
inside a Dask worker. A plain subprocess with two pipes has neither problem, on any system.
"""

import io
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

import cloudpickle

from denoisebench.api.errors import RemoteError, Status
from denoisebench.processes import reaper
from denoisebench.processes.log import Log
from denoisebench.processes.serve import READY
from denoisebench.processes.watch import WATCH, Phase

_BOOT = (
    "import gc, sys; gc.disable(); "  # Imports leave little garbage.
    "_, timeout, preload, *sys.path[:] = sys.argv; del sys.argv[1:]; __import__(preload); "
    "from denoisebench.processes.serve import serve; "
    "gc.freeze(); gc.enable(); serve(float(timeout))"
)
_TICK = 0.05
_DUMP_OF_A_HANG = re.compile(r"^Timeout \(.*\)!\nThread 0x", re.MULTILINE)


class Lost(RemoteError):
    """A process died, or was stopped for taking too long in its `phase`."""

    def __init__(self, message: str, status: Status, phase: Phase, output: str) -> None:
        super().__init__(message)
        self.status, self.phase, self.output = status, phase, output
        self.add_note(output)


class Process:
    """A fresh Python in `folder`. It dies with this one, and so do its own children."""

    def __init__(
        self,
        folder: Path,
        timeout: float,
        variables: Mapping[str, str],
        path: Iterable[str],
        preload: str,
    ) -> None:
        """`variables` and `path` become its `os.environ` and its `sys.path`.

        It imports the module `preload` at once, without waiting for a call.
        """
        self._timeout, self._phase, self._seconds_left = timeout, Phase.SETUP, 0.0
        self.was_called = self._is_busy = self._is_greeted = False
        self._log, path = Log(), [str(Path(entry).absolute()) for entry in path]
        self._popen = subprocess.Popen(
            [sys.executable, "-u", "-c", _BOOT, str(timeout), preload, *path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log.file,
            cwd=folder,
            env={**variables, "PYTHONHASHSEED": "0", "MPLBACKEND": "agg"},
            start_new_session=True,
        )
        reaper.guard(self._popen.pid)
        self._requests, self._stdout = cast(list[BinaryIO], [self._popen.stdin, self._popen.stdout])
        self._pipe = _BatchingPipe(self._stdout.fileno(), closefd=False)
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
            Exception: What the function raised: one of our own errors, or else a `RemoteError`.
        """
        endings: list[tuple[Any, BaseException | None]] = []
        self.was_called = True
        self._log.take()
        self._enter(Phase.SETUP)
        self._is_busy, exchange = True, ((function, arguments), on_reply, endings)
        (talk := threading.Thread(target=self._talk, args=exchange, daemon=True)).start()
        # Counting ticks, not the time of day, spares a run that was suspended for a while.
        while talk.is_alive() and self.is_alive and self._seconds_left > 0:
            talk.join(_TICK)
            self._seconds_left -= _TICK
            self._log.trim()
            if not endings:  # This process may be a child too, and is not to blame for the wait.
                WATCH.announce(WATCH.phase)
        if not endings:
            raise self._lost(talk)
        self._is_busy, (returned, raised) = False, endings.pop()
        if raised is not None:
            raise raised
        return returned

    def output(self) -> str:
        """The end of what it has printed during this call, as a paragraph for a traceback."""
        text = self._log.take().decode(errors="replace").replace("\r\n", "\n")
        return f"\nThe worker's last output:\n{text}" if text else ""

    def close(self) -> None:
        """End it, from any thread. An idle one may first run its exit handlers."""
        if self.was_called and not self._is_busy:
            with suppress(OSError):
                self._requests.close()
            deadline = time.monotonic() + 2
            while self.is_alive and time.monotonic() < deadline:
                time.sleep(0.002)  # `Popen.wait` sleeps ever longer, and so overshoots.
        self._kill()
        for file in (self._requests, self._stdout, self._log):
            with suppress(OSError):
                file.close()

    def _enter(self, phase: Phase) -> None:
        self._phase, self._seconds_left = phase, phase.limit(self._timeout) + 3 * _TICK

    def _talk(self, request: object, on_reply: Any, endings: list[Any]) -> None:
        try:
            with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):  # It has died.
                self._pipe.replies = 0
                cloudpickle.dump(request, self._requests)
                self._requests.flush()
                while not self._is_greeted and (line := self._replies.readline()):
                    self._is_greeted = line.endswith(READY)  # Python may print as it starts.
                while not isinstance(message := pickle.load(self._replies), tuple):
                    if isinstance(message, Phase):
                        self._enter(message)
                    else:
                        self._enter(Phase.CALL)
                        self._pipe.replies += 1
                        on_reply(message)
                endings.append(message)
        except Exception as error:  # Half a message may be in a pipe, so it is of no more use.
            endings.append((None, error))
            self._kill()

    def _lost(self, talk: threading.Thread) -> Lost:
        is_late, message = self._seconds_left <= 0, "the worker stopped answering"
        if not is_late:
            with suppress(subprocess.TimeoutExpired):
                message = _cause_of_death(self._popen.wait(1))
        self._kill()
        talk.join(5)  # Replies that were sent in time may still be in the pipe.
        output = self.output()
        if is_late or _DUMP_OF_A_HANG.search(output):  # Writing that dump may be what killed it.
            limit = self._phase.limit(self._timeout)
            message = f"{self._phase.value} was stopped after {limit:g} s"
            return Lost(message, Status.TIMEOUT, self._phase, output)
        return Lost(message, Status.FAILED, self._phase, output)

    def _kill(self) -> None:
        reaper.release(self._popen.pid, is_alive=self.is_alive)
        self._popen.wait()


class _BatchingPipe(io.FileIO):
    """Lets small replies pile up, since waking for each would cost more than a small case does."""

    replies = 0
    """How many the present call has had. After only one, it is likely to end at once."""
    _is_trickling = False

    def readinto(self, buffer: Any) -> int:
        if self.replies > 1 and self._is_trickling:
            time.sleep(0.001)
        count = super().readinto(buffer) or 0
        # Less than any system's pipe holds, so a large reply in small pieces is never held up.
        self._is_trickling = count < 2**11
        return count


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"the worker exited with code {code if code < 256 else hex(code)}"
    hint = ", perhaps for lack of memory" if code == -9 else ""
    return f"the worker died of signal {-code} ({signal.strsignal(-code)}){hint}"
