"""Collecting everything that is wrong with a suite, so that one refusal lists it all."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from denoisebench.api.errors import InputError, did_you_mean
from denoisebench.suite.reading import Location, RawSuite
from denoisebench.suite.schema import keys_at

_MOST_SHOWN = 50


class Problems:
    """What is wrong with a suite, each by its line."""

    def __init__(self, raw: RawSuite) -> None:
        self._raw = raw
        self._found: dict[str, int] = {}

    def add(self, location: Location, message: str) -> None:
        if line := self._raw.line_of(location):
            self._found[f"{self._raw.name}:{line}: {message}"] = line
        else:
            self._found[f"{_dotted(location) or self._raw.name}: {message}"] = 0

    def add_invalid(self, error: ValidationError) -> None:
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

    def raise_any(self) -> None:
        if lines := sorted(self._found, key=self._found.__getitem__):
            more = [f"and {len(lines) - _MOST_SHOWN} more"] if len(lines) > _MOST_SHOWN else []
            raise InputError("\n".join(lines[:_MOST_SHOWN] + more))


def _dotted(location: Location) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in location)
    return "".join(parts).removeprefix(".")
