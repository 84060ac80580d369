"""An array in a file, from which one part at a time is read or replaced."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.axes import (
    Index,
    Piece,
    axes_of,
    may_be_signals,
    pieces_of,
    with_layout,
)
from denoisebench_plugins.support.formats.codings import Coding, Samples, plain, upright
from denoisebench_plugins.support.formats.data_file import ReadOptions


class Writable(Protocol):
    """An array in memory, or something that stands in for one in a file."""

    def __getitem__(self, index: Index, /) -> Any: ...

    def __setitem__(self, index: Index, samples: Samples, /) -> None: ...


@dataclass(frozen=True)
class StoredArray:
    """What a file says of one of its arrays."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    read: Callable[[Index], Samples]
    axes: str | None = None
    """Its own axes, by the letters of `axes.py`, if the file names them."""
    frames_last: bool = False
    """Where it does not, whether its format puts frames after the axes of space."""
    coding: Coding | None = None
    """By default plain, with 8- and 16-bit images scaled by their depth."""
    samples: Sequence[int | slice] = (slice(None),)
    """The channels along S. The first is the one that `coding` is for."""
    orientation: int = 1
    fill_samples: Sequence[float] = ()
    """The samples that stand for no measurement."""

    def pieces(self, options: ReadOptions) -> list[Piece]:
        """Where its chosen channels and their frames lie."""
        if self.dtype.kind not in "biuf":
            raise InputError(f"it holds {self.dtype}, not real numbers")
        if 0 in self.shape or not self.shape:
            raise InputError("it has no values" if self.shape else "it is a single number")
        layout = options.layout
        if options.columns and not (layout or self.axes) and may_be_signals(self.shape):
            layout = "signal"  # An image has no columns to choose from.
        axes = self.axes or axes_of(self.shape, layout, frames_last=self.frames_last)
        colours = self.coding.colours if self.coding else 1
        if "S" in axes and isinstance(self.samples[0], slice):
            colours = 3
        axes = with_layout(axes, self.shape, layout, colours)
        return pieces_of(self.shape, axes, self.samples, options.columns)

    def coding_of(self, piece: Piece) -> Coding:
        """How a piece's samples stand for its values."""
        is_extra = self.axes and "S" in self.axes and piece.colour_axis is None
        if self.coding and not (is_extra and self.coding.colours > 1):
            return self.coding
        is_scaled = piece.layout != "signal" and self.dtype.name in ("uint8", "uint16")
        return plain(np.iinfo(self.dtype).max if is_scaled else None)

    def fill_values(self, piece: Piece) -> list[float]:
        """What the fill samples become when a piece is loaded."""
        coding = self.coding_of(piece)
        if coding.colours > 1 or coding.is_palette:
            return []
        with np.errstate(over="ignore"):  # They are often stated in more digits than are stored.
            samples = np.array(self.fill_samples, self.dtype if self.dtype.kind == "f" else float)
        return list(coding.decode(samples))

    def load(self, piece: Piece, copy: Writable | None = None) -> FloatArray:
        """A piece's values, upright and with any colours last; or else those in a `copy`."""
        stored = self.read(piece.index) if copy is None else copy[piece.index]
        samples = self._arranged(np.asarray(stored), piece)
        return np.ascontiguousarray(self.coding_of(piece).decode(samples))

    def replace(self, piece: Piece, values: FloatArray, destination: Writable) -> bool:
        """Put values into a copy of the array, and say whether any changed.

        A sample whose value is the same, or is missing, stays exactly as it was.
        """
        stored, coding = np.array(destination[piece.index]), self.coding_of(piece)
        old = self._arranged(stored, piece)
        before = coding.decode(old)
        is_same = (values == before) | np.isnan(values)
        if is_same.all():
            return False
        new = coding.encode(np.where(is_same, before, values), old)
        if coding.colours > 1:  # Every colour of a pixel bears on all its samples.
            is_same = is_same.all(axis=-1, keepdims=old.ndim == is_same.ndim)
        np.copyto(old, new, where=~is_same)
        destination[piece.index] = stored
        return True

    def _arranged(self, stored: Samples, piece: Piece) -> Samples:
        """A view of the samples, with the axes that the values have."""
        if piece.colour_axis is not None:
            stored = np.moveaxis(stored, piece.colour_axis, -1)
        if piece.layout == "volume" and stored.shape[2] == 3:  # or it would pass for colour
            return np.moveaxis(stored, 2, 0)
        return upright(stored, self.orientation) if piece.layout == "image" else stored
