"""What a child process is doing, so that its parent knows how long to wait for it."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any


class Phase(Enum):
    """What a child is about to do. Each message restarts the clock that would stop it."""

    SETUP = "set-up"
    COMPILE = "compilation"
    CALL = "the call"

    def limit(self, timeout: float) -> float:
        """In seconds. A short timeout is meant for calls, so set-up and compilation get longer."""
        return timeout if self is Phase.CALL else max(10 * timeout, _LEAST_SECONDS[self])


_LEAST_SECONDS = {Phase.SETUP: 30.0, Phase.COMPILE: 600.0}


class Watch:
    """Tells the parent of each phase, and times Numba's compiler. With no parent it is idle."""

    def __init__(self) -> None:
        self.phase = Phase.CALL
        self.announce: Callable[[Phase], None] = lambda _: None
        self.timeout = math.inf
        self._announced = self._compile_seconds = self._compiled_before = 0.0
        self._is_excused = False
        self._compile_starts: list[float] = []
        self._hears_numba = False
        self._imported: set[str] = set()

    def clock(self) -> float:
        """Seconds that stand still during compilation."""
        return time.perf_counter() - self._compile_seconds

    def enter(self, phase: Phase) -> None:
        """Begin a phase, or begin it again."""
        self.restart(phase)
        self.announce(phase)

    def restart(self, phase: Phase) -> None:
        """As `enter`, where a reply is about to restart the parent's clock anyway."""
        self.phase, self._announced = phase, time.monotonic()
        self._compiled_before = self._compile_seconds

    def step(self, phase: Phase = Phase.CALL) -> None:
        """Restart the clock, if it is worth a message, which costs more than a small call."""
        if self.phase is not phase or time.monotonic() > self._announced + 0.01:
            self.enter(phase)

    @contextmanager
    def setting_up(self) -> Iterator[None]:
        """Allow the block longer. If it fails the phase stays, which shows where that was."""
        self.step(Phase.SETUP)
        yield
        self.enter(Phase.CALL)

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The hook for `sys.addaudithook`."""
        if event != "import":
            return
        events = sys.modules.get("numba.core.event")
        if events and not self._hears_numba and hasattr(events, "register"):
            self._hears_numba = True
            hooks = {"on_start": self._on_compile_start, "on_end": self._on_compile_end}
            events.register("numba:compiler_lock", type("Listener", (events.Listener,), hooks)())
        # A first call may spend long on imports. There are only so many names, so this is no hang.
        if arguments[0] not in self._imported and not self._compile_starts:
            self._imported.add(arguments[0])
            if time.monotonic() > self._announced + 0.1:
                self.enter(self.phase)

    def _on_compile_start(self, _: object) -> None:
        self._compile_starts.append(time.perf_counter())
        if len(self._compile_starts) == 1:
            # A loop that compiles at every step must not earn more time for ever.
            compiling = self._compile_seconds - self._compiled_before
            running = time.monotonic() - self._announced - compiling
            limits = Phase.COMPILE.limit(self.timeout), self.phase.limit(self.timeout)
            self._is_excused = compiling < limits[0] and running < limits[1]
            if self._is_excused:
                self.announce(Phase.COMPILE)

    def _on_compile_end(self, _: object) -> None:
        start = self._compile_starts.pop() if self._compile_starts else None
        if start is not None and not self._compile_starts:
            self._compile_seconds += time.perf_counter() - start
            if self._is_excused:
                self.announce(self.phase)


WATCH = Watch()
