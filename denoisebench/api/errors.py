"""The exceptions that users and plugins meet, and how cases and commands end."""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import IntEnum, StrEnum


class Status(StrEnum):
    """How one case ended."""

    OK = "ok"
    SKIPPED = "skipped"
    FAILED = "failed"
    TIMEOUT = "timeout"


BROKEN = (Status.FAILED, Status.TIMEOUT)
"""The statuses that count against a denoiser, as a skip does not."""


class ExitCode(IntEnum):
    """How a command ended."""

    OK = 0
    REGRESSION = 1
    """A regression against a baseline, or a missed expectation."""
    BAD_INPUT = 2
    CASE_FAILED = 3
    NOT_COMPARABLE = 4
    INTERRUPTED = 130
    OUTPUT_CLOSED = 141


class InputError(ValueError):
    """A bad command, suite, parameter or file. The message is shown with no traceback."""


class Unavailable(InputError):
    """Data or a package cannot be had here. An `optional` entry of a suite is left out instead."""


class MissingModule(InputError):
    """A plugin cannot be imported for lack of a module. An `optional` one is left out."""


class Crashed(InputError):
    """A source or an import died, hung or ran out of memory, so no case could be run."""


class Skip(ValueError):
    """A component does not apply to this data. The message is the reason."""


class BadArray(ValueError):
    """A component returned the wrong shape, or values that are not finite real numbers."""


class RemoteError(Exception):
    """What a plugin raised in another process. The message begins with its type."""

    status = Status.FAILED


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Say which choice a misspelt word is closest to or, failing that, list the choices."""
    names = {choice.lower(): choice for choice in sorted(choices)}
    if close := get_close_matches(word.lower(), names, n=1):
        return f"did you mean {names[close[0]]!r}?"
    return f"choose from {', '.join(names.values())}" if names else "there are none to choose from"
