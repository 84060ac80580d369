"""The child's side: call what the parent sends, until it hangs up."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
from contextlib import suppress
from inspect import isgenerator
from pathlib import Path

import cloudpickle

from denoisebench.processes.watch import WATCH, Phase

READY = b"denoisebench is ready\n"


def serve(timeout: float) -> None:
    """Answer each request with messages `(phase, value)`, of which the last is `DONE`."""
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to act on.
    # The pipes become private, so that nothing which a plugin prints or reads can reach them.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    with suppress(OSError):  # When memory runs out, Linux should stop this process, not the runner.
        Path("/proc/self/oom_score_adj").write_text("1000")
    lock, process, armed = threading.RLock(), os.getpid(), (Phase.DONE, 0.0)

    def send(phase: Phase, value: object = None) -> None:
        nonlocal armed
        if os.getpid() != process:  # A plugin has forked, and its child has come back here.
            os._exit(0)
        with lock:
            if phase is Phase.DONE:
                faulthandler.cancel_dump_traceback_later()
                armed = phase, 0.0
            elif phase is not armed[0] or time.monotonic() > armed[1] + 0.05:
                faulthandler.dump_traceback_later(phase.limit(timeout))  # To show where it hung.
                armed = phase, time.monotonic()
            # A message costs several times as much with cloudpickle, which only last ones may need.
            (cloudpickle if phase is Phase.DONE else pickle).dump((phase, value), replies, 5)
            replies.flush()

    replies.write(READY)
    WATCH.announce = send
    sys.addaudithook(WATCH.audit)
    while requests.peek(1):
        function, arguments = pickle.load(requests)
        WATCH.enter(Phase.SETUP)
        if isgenerator(returned := function(*arguments)):
            for reply in returned:
                send(Phase.CALL, reply)
            returned = reply = None
        send(Phase.DONE, returned)
        del arguments, returned
    gc.freeze()  # The parent is waiting, so skip the collection at exit.
