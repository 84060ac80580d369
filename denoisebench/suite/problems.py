"""Collecting everything that is wrong with a suite, so that one refusal lists it all."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from denoisebench.api.errors import Crashed, InputError, did_you_mean
from denoisebench.suite.location import Location

if TYPE_CHECKING:  # The process that imports a plugin has no use for these, and they load slowly.
    from pydantic import ValidationError

    from denoisebench.suite.reading import RawSuite

_MOST_SHOWN = 50


class Problems:
    """What is wrong with a suite, each by its line."""

    def __init__(self) -> None:
        self.found: list[tuple[Location, str]] = []
        self.has_crash = False

    def add(self, location: Location, message: str) -> None:
        """Record a problem with the value at a place in the suite."""
        self.found.append((location, message))

    def add_invalid(self, error: "ValidationError") -> None:
        from denoisebench.suite.schema import keys_at

        for problem in error.errors():
            location, message = problem["loc"], problem["msg"].removeprefix("Value error, ")
            name = next((part for part in reversed(location) if isinstance(part, str)), "the suite")
            match problem["type"]:
                case "extra_forbidden":
                    message = f"unknown key {name!r}; {did_you_mean(name, keys_at(location[:-1]))}"
                case "missing" if isinstance(location[-1], str):
                    message = f"{name!r} is missing"
                case "model_type":
                    message = f"{name}: expected a mapping, not {problem['input']!r:.60}"
                case "too_short" if not problem["input"]:
                    message = f"{name} is empty"
                case "value_error":
                    message = f"{name}: {message}"
                case _:
                    message = (
                        f"{name} is {problem['input']!r:.60}: {message.removeprefix('Input ')}"
                    )
            self.add(location, message)

    @contextmanager
    def at(self, location: Location) -> Iterator[None]:
        """Record an `InputError` from the block, and go on."""
        try:
            yield
        except InputError as error:
            self.add(location, str(error))
            self.has_crash |= isinstance(error, Crashed)

    def raise_any(self, raw: "RawSuite") -> None:
        """Refuse the suite, if it has problems, with a line for each."""
        numbered = {}
        for location, message in self.found:
            line = raw.line_of(location) or 0
            place = f"{raw.name}:{line}" if line else _dotted(location) or raw.name
            numbered[f"{place}: {message}"] = line
        if lines := sorted(numbered, key=numbered.__getitem__):
            more = [f"and {len(lines) - _MOST_SHOWN} more"] if len(lines) > _MOST_SHOWN else []
            raise (Crashed if self.has_crash else InputError)("\n".join(lines[:_MOST_SHOWN] + more))


def _dotted(location: Location) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")
