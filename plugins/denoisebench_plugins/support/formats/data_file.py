"""What every reader takes and gives."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

import numpy as np

from denoisebench import FloatArray, InputError

FileLayout: TypeAlias = Literal["signal", "image", "stack", "volume"]
PartLayout: TypeAlias = Literal["signal", "image", "volume"]
Values: TypeAlias = Mapping[str, FloatArray]
"""The values of parts, by name."""


class NoData(InputError):
    """A file holds no data, as a README does not. In a folder it is passed over."""


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file; the `files` source documents each field."""

    columns: Sequence[str | int] = ()
    missing: Literal["refuse", "skip"] = "refuse"
    delimiter: str | None = None
    decimal: Literal["point", "comma"] | None = None
    header: int | None = None
    encoding: str = "utf-8"
    layout: FileLayout | None = None
    allows_holes: bool = False
    """Images and volumes may have missing pixels, since they will not be scored."""


@dataclass(frozen=True)
class Part:
    """One signal, image or volume of a file."""

    load: Callable[[], FloatArray]
    """Read it, in the file's own units. NaN marks a missing value to skip."""
    layout: PartLayout = "signal"
    value_range: tuple[float, float] | None = None
    """The range of the stored type, if it has one."""
    stack: str | None = None
    """A name that the frames of one channel share; None if it is not a frame."""
    step: float = 0.0
    """What one stored count is worth, in those units; 0 if it is not stored in whole numbers."""
    fill_values: Sequence[float] = ()
    """Those that its file says stand for no measurement. A signal is loaded with NaN for them."""

    def with_gaps(self, values: FloatArray) -> FloatArray:
        """The values, with NaN for its fill values."""
        if not self.fill_values:
            return values
        is_filled = np.isin(values, self.fill_values)
        return np.where(is_filled, np.nan, values) if is_filled.any() else values


class OnDemand(Values):
    """Values that are worked out each time that they are looked up, so that none is kept."""

    def __init__(self, names: Collection[str], values_of: Callable[[str], FloatArray]) -> None:
        self._names, self._values_of = names, values_of

    def __getitem__(self, name: str) -> FloatArray:
        if name not in self._names:
            raise KeyError(name)
        return self._values_of(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@dataclass(frozen=True)
class DataFile:
    """The chosen parts of one file, and how to save it again."""

    contents: Mapping[str, Part]
    save: Callable[[Values, Path, bool], Sequence[str]]
    """What `write` calls."""
    suffixes: Sequence[str]
    """The extensions that `write` can produce with no loss of depth."""
    float_suffixes: Sequence[str]
    """Those in which it can store floats."""
    notes: Sequence[str] = ()
    """Remarks on how it was read, such as which arrays were passed over."""
    sample_rate: float | None = None
    """In hertz."""
    default_depth: Literal["kept", "as needed", "float"] = "as needed"
    """What whole numbers become, if the user does not say.

    They are kept where floats would cost the file a palette or a class, or defeat viewers.
    """

    @property
    def parts(self) -> Values:
        """The values of each part, which are read when they are looked up."""
        return OnDemand(self.contents, lambda name: self.contents[name].load())

    @property
    def value_range(self) -> tuple[float, float] | None:
        """The range of the stored type, if all the parts share one."""
        ranges = {part.value_range for part in self.contents.values()}
        return ranges.pop() if len(ranges) == 1 else None

    def write(self, new: Values, target: Path, *, as_float: bool | None = None) -> Sequence[str]:
        """Save a copy in which these parts are replaced, and name what it could not keep.

        Each part is looked up once, when its turn comes. With `as_float`, they are not rounded.
        """
        if as_float is None:
            as_float = self.default_depth == "float"
        return self.save(new, target, as_float)
