"""The child's side: call what the parent sends, until it hangs up."""

import faulthandler
import gc
import math
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from inspect import isgenerator
from pathlib import Path
from traceback import format_exc

import cloudpickle

from denoisebench.api.errors import RemoteError
from denoisebench.processes.errors import described
from denoisebench.processes.watch import WATCH, Phase

READY = b"denoisebench is ready\n"
_STALE_SECONDS = 0.05


def serve(timeout: float) -> None:
    """Answer each request with phases and replies as they come, and then `(returned, raised)`."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to act on.
    # The pipes become private, so that nothing which a plugin prints or reads can reach them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    if sys.platform == "win32":  # A crash must end the process, and not wait for a click.
        import msvcrt

        msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
    with suppress(OSError):  # When memory runs out, Linux should stop this process, not the runner.
        Path("/proc/self/oom_score_adj").write_text("1000")
    lock, process, armed = threading.RLock(), os.getpid(), (Phase.CALL, 0.0)

    def send(message: object) -> None:
        nonlocal armed
        if os.getpid() != process:  # A plugin has forked, and its child has come back here.
            os._exit(0)
        phase = message if isinstance(message, Phase) else Phase.CALL
        with lock:
            # The dump shows where it hung. It can crash a busy process, so must never come early.
            if isinstance(message, tuple):
                faulthandler.cancel_dump_traceback_later()
                armed = phase, -math.inf
            elif phase is not armed[0] or time.monotonic() > armed[1] + _STALE_SECONDS:
                faulthandler.dump_traceback_later(phase.limit(timeout) + _STALE_SECONDS)
                armed = phase, time.monotonic()
            # Replies are many and plain, and cloudpickle would take several times as long.
            (cloudpickle if isinstance(message, tuple) else pickle).dump(message, replies, 5)
            replies.flush()

    replies.write(READY)
    WATCH.announce, WATCH.timeout = send, timeout
    sys.addaudithook(WATCH.audit)
    while requests.peek(1):
        WATCH.restart(Phase.SETUP)  # Reading a request may import much.
        function, arguments = pickle.load(requests)
        WATCH.enter(Phase.SETUP)
        try:
            if isgenerator(returned := function(*arguments)):
                deque(map(send, returned), maxlen=0)
                returned = None
            send((returned, None))
        except (Exception, SystemExit) as error:
            send((None, _portable(error)))
        arguments = returned = None  # They may be large.
    gc.freeze()  # The parent is waiting, so skip the collection at exit.


def _portable(error: BaseException) -> BaseException:
    """The parent must not need a plugin's modules to read its error."""
    if isinstance(error, MemoryError):
        error = MemoryError(str(error))
    elif type(error).__module__ != RemoteError.__module__:
        error = RemoteError(described(error))
    error.add_note(format_exc())
    return error
