"""The `items` parameter that the named image sets share."""

from collections.abc import Collection
from typing import Annotated, TypeAlias

from pydantic import Field

from denoisebench import InputError

# YAML reads a name such as 101085 as a number.
Items: TypeAlias = Annotated[list[str | int], Field(min_length=1)] | str | int | None


def choose(items: Items, names: Collection[str]) -> list[str]:
    """The names that `items` asks for, each once; all of them if it is None."""
    if items is None:
        return list(names)
    asked = [items] if isinstance(items, str | int) else items
    chosen = list(dict.fromkeys(str(item).lower() for item in asked))
    if unknown := [repr(name) for name in chosen if name not in names]:
        raise InputError(f"items: unknown {listing(unknown)}; choose from {listing(names)}")
    return chosen


def listing(names: Collection[str]) -> str:
    """Join names for a message, shortening a long list."""
    shown = list(names)
    if len(shown) <= 16:
        return ", ".join(shown)
    return f"{', '.join(shown[:3])}, … {shown[-1]} ({len(shown)} in all)"
