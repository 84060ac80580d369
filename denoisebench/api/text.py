"""Names and values as text that any report can hold."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any


def as_text(value: object) -> str:
    """Spell out what UTF-8 cannot encode, as in the name of a file from another system."""
    return str(value).encode(errors="backslashreplace").decode()


def name_of(use: object) -> str:
    """A component's name, whether it is given as text or as a callable."""
    return use if isinstance(use, str) else getattr(use, "__name__", type(use).__name__)


def counted(count: int, noun: str) -> str:
    """As in "1 item" and "1,000 items"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(words: Iterable[str], most: int = 6, *, joint: str = "and") -> str:
    """As in "a, b and 3 more", without repeats."""
    unique = list(dict.fromkeys(words))
    if len(unique) > most:
        unique[most - 1 :] = [f"{len(unique) - most + 1:,} more"]
    return f" {joint} ".join(filter(None, [", ".join(unique[:-1]), *unique[-1:]]))


def significant(value: float, digits: int) -> float:
    """A number, rounded to this many significant digits."""
    return float(f"{value:.{digits}g}")


def spelled(value: Any) -> str:
    """A parameter's value as one would type it in a suite."""
    return (
        as_text(value)
        if isinstance(value, str)
        else json.dumps(jsonable(value), ensure_ascii=False)
    )


def jsonable(value: Any) -> Any:
    """A parameter's value in strict JSON terms, for tables and manifests."""
    if isinstance(value, Mapping):
        return {str(key): jsonable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(inner) for inner in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    if value is None or isinstance(value, int):
        return value
    if getattr(value, "ndim", None) == 0:
        return jsonable(value.item())
    if isinstance(value, str):
        return as_text(value)
    return name_of(value) if callable(value) else as_text(value)[:200]
