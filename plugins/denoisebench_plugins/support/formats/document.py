"""What every reader takes and gives."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError

MAX_LENGTH = 64_000_000
"""The most pixels in an image, or samples in a recording or an array."""


class NoData(InputError):
    """A file holds no data, as a README does not. In a folder it is passed over."""


@dataclass(frozen=True)
class Options:
    """How to read a file; the `files` source documents each field."""

    columns: Sequence[str | int] = ()
    missing: Literal["refuse", "skip"] = "refuse"
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    header: int | None = None
    encoding: str = "utf-8"


@dataclass(frozen=True)
class DataFile:
    """The signals or the image in one file, in the file's own units."""

    parts: Mapping[str, FloatArray]
    """The chosen columns, channels or arrays by name. NaN marks a missing value to skip."""
    write: Callable[[Mapping[str, FloatArray], Path], None]
    """Save a copy of the file in which these parts are replaced."""
    suffixes: Collection[str]
    """The extensions that `write` can produce with no loss of depth."""
    value_range: tuple[float, float] | None = None
    """The range of the stored type, if it has one."""
    sample_rate: float | None = None
    """In hertz, if the file states it."""


def pick(names: Sequence[str], options: Options, *, noun: str) -> list[int]:
    """The positions of the chosen columns among `names`; all of them if none is chosen."""
    return [position(column, names, noun=noun) for column in options.columns] or [
        *range(len(names))
    ]


def position(column: str | int, names: Sequence[str], *, noun: str) -> int:
    """Find a column by its name, in any case, or by its number from 1."""
    if isinstance(column, str):
        found = [at for at, name in enumerate(names) if name == column] or [
            at for at, name in enumerate(names) if name.casefold() == column.casefold()
        ]
        if len(found) > 1:
            raise InputError(f"{len(found)} {noun}s are named {column!r}; choose by number")
        if found:
            return found[0]
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    raise InputError(f"there is no {noun} {column!r}; choose from {menu(dict(enumerate(names)))}")


def menu(names: Mapping[int, str]) -> str:
    """List columns by number and name for a message."""
    entries = [
        f"{at + 1} ({name!r})" if name and name != str(at + 1) else str(at + 1)
        for at, name in names.items()
    ]
    return ", ".join(entries[:12]) + (", …" if len(entries) > 12 else "")


def check_size(count: int, unit: str) -> None:
    """Refuse data past the limit on its size."""
    if count > MAX_LENGTH:
        raise InputError(f"its {count:,} {unit} are past the limit of {MAX_LENGTH:,}")


def cast(values: FloatArray, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Convert to a stored type, rounding and saturating where a plain cast would wrap."""
    if dtype.kind == "b":
        return values >= 0.5
    if dtype.kind in "iu":
        values = np.rint(values).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype)
