"""Showing progress, as an implementation of the result hook."""

import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from denoisebench.api.errors import BROKEN
from denoisebench.components.hooks import hookimpl

if TYPE_CHECKING:
    from rich.progress import Progress

_LOG_SECONDS = 10
_MOST_FAILURES_SHOWN = 10


class ProgressDisplay:
    """A bar on a terminal, and a plain line now and then in a log."""

    def __init__(self, total: int) -> None:
        self._console = Console(stderr=True, highlight=False)
        self._bar = _bar(self._console, total) if self._console.is_interactive else None
        self._done = self._failed = 0
        self._shown = time.monotonic()

    def __enter__(self) -> "ProgressDisplay":
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    @hookimpl
    def denoisebench_result(self, row: Mapping[str, object], total: int) -> None:
        self._done += 1
        if row["status"] in BROKEN:
            self._failed += 1
            if self._failed <= _MOST_FAILURES_SHOWN:
                self._say("{status}: {method} on {source}, {item}: {message}".format_map(row))
        if self._bar:
            doing = "Writing the report" if self._done == total else None
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=doing)
        elif self._done == total or time.monotonic() > self._shown + _LOG_SECONDS:
            self._shown = time.monotonic()
            self._say(f"{self._done:,} of {total:,} cases done")

    def _say(self, text: str) -> None:
        printable = "".join(letter if letter.isprintable() else " " for letter in text)
        self._console.print(Text(printable), soft_wrap=True)


def _bar(console: Console, total: int) -> "Progress":
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    usual = Progress.get_default_columns()
    columns = *usual[:2], MofNCompleteColumn(), TimeElapsedColumn(), usual[-1]
    bar = Progress(*columns, console=console, transient=True, refresh_per_second=4)
    bar.add_task("Cases", total=total)
    return bar
