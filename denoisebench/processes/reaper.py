"""Leaving no process behind, even when the runner is killed outright.

While there are children, this file also runs as a small process of its own. It is told of each
child, and kills those that are left if its input closes.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen

_LOCK = threading.Lock()
_guarded: set[int] = set()
_reapers: list[Popen[bytes]] = []


def guard(pid: int) -> None:
    """Have a child killed if this process dies."""
    with _LOCK:
        if not _reapers:
            command = [sys.executable, "-P", __file__]
            _reapers.append(
                Popen(
                    command, 0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
                )
            )
        _guarded.add(pid)
        _tell()


def release(pid: int, *, is_alive: bool) -> None:
    """Kill a child, with whatever it has started, and stop guarding it."""
    with _LOCK:
        if pid in _guarded:
            _kill(pid, is_alive=is_alive)
            _guarded.remove(pid)
            _tell()
            if not _guarded:
                _reapers.pop().communicate()


def _tell() -> None:
    if pipe := _reapers[0].stdin:
        with suppress(OSError):
            pipe.write(f"{' '.join(map(str, _guarded))}\n".encode())


def _kill(pid: int, *, is_alive: bool) -> None:
    if is_alive:
        import psutil

        with suppress(psutil.Error):
            for member in [root := psutil.Process(pid), *root.children(recursive=True)]:
                with suppress(psutil.Error):
                    member.kill()
    if sys.platform != "win32":  # Its process group also holds those that outlived their parents.
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    children: list[str] = []
    for line in sys.stdin:
        if not (children := line.split()):  # A fork of the runner may keep the pipe open.
            break
    for child in children:
        _kill(int(child), is_alive=True)
