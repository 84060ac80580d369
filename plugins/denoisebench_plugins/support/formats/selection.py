"""Choosing the parts of a file's arrays that the user means, and naming them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.axes import Piece
from denoisebench_plugins.support.formats.columns import position
from denoisebench_plugins.support.formats.data_file import NoData, Part, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import MAX_LENGTH, MAX_PARTS, check_size
from denoisebench_plugins.support.formats.stored import StoredArray, Writable

MAX_SAMPLES = 20_000_000_000
"""In all the chosen arrays of a file, which are read a part at a time."""

_MOST_SETTINGS = 16  # An array no larger, such as a pixel size or a 4×4 transform, is a setting.
_MOST_LISTED = 5


class Selection:
    """The parts that the options choose. By default, all but axes, masks and settings."""

    def __init__(self, arrays: Sequence[StoredArray], options: ReadOptions) -> None:
        if not arrays:
            raise NoData("it holds no array of numbers")
        self.lost: list[str] = []
        """What `fill` has found no way to store."""
        self._is_lone = len(arrays) == 1
        self._options = {
            array.name: replace(options, columns=columns)
            for array, columns in _chosen(arrays, options.columns)
        }
        self._arrays = [array for array in arrays if array.name in self._options]
        check_size(sum(prod(array.shape) for array in self._arrays), "samples", MAX_SAMPLES)
        found: dict[str, tuple[StoredArray, Piece]] = {}
        for array in self._arrays:
            found |= {name: (array, piece) for name, piece in self._pieces(array).items()}
            check_size(len(found), "frames and channels", MAX_PARTS)
        may_be_axes = () if options.columns or len(found) == 1 else found
        axes = {name for name in may_be_axes if _is_axis(*found[name])}
        axes = axes if len(axes) < len(found) else set()
        self.contents = {name: self._part(*found[name]) for name in found if name not in axes}
        passed_over = [*sorted(axes), *(a.name for a in arrays if a.name not in self._options)]
        self.notes = [] if options.columns or not passed_over else [_note(passed_over)]
        if not options.layout and any(_is_cut_from_volume(*each) for each in found.values()):
            self.notes.append("Read slice by slice for its size; see the option layout.")
        self._used = {array.name for name, (array, _) in found.items() if name not in axes}

    @property
    def arrays(self) -> list[StoredArray]:
        """Those that hold any of the parts."""
        return [array for array in self._arrays if array.name in self._used]

    def fill(self, array: StoredArray, destination: Writable, new: Values) -> bool:
        """Put new parts into a copy of one of the arrays, and say whether any value changed."""
        pieces = self._pieces(array).items() if array.name in self._used else ()
        changes = [
            self._put(array, at, new[name], destination) for name, at in pieces if name in new
        ]
        return any(changes)

    def _put(self, array: StoredArray, piece: Piece, values: FloatArray, copy: Writable) -> bool:
        is_changed = array.replace(piece, values, copy)
        is_palette = array.coding_of(piece).is_palette
        if is_palette and np.abs(array.load(piece, copy) - values).mean() > 1:
            self.lost = ["the new colours that its palette lacks, as --float would"]
        return is_changed

    def _pieces(self, array: StoredArray) -> dict[str, Piece]:
        try:
            pieces = array.pieces(self._options[array.name])
        except InputError as error:
            if self._is_lone:
                raise
            raise InputError(f"{array.name}: {error} (the option column picks arrays)") from None
        return {self._name(array, piece.frame, piece.channel): piece for piece in pieces}

    def _name(self, array: StoredArray, *places: str) -> str:
        place = ", ".join(filter(None, places))
        return place if place and self._is_lone else ":".join(filter(None, [array.name, place]))

    def _part(self, array: StoredArray, piece: Piece) -> Part:
        stack = self._name(array, piece.channel) if piece.frame else None
        coding = array.coding_of(piece)
        step = 0.0 if array.dtype.kind == "f" and not coding.value_range else coding.step
        return Part(
            partial(array.load, piece),
            layout=piece.layout,
            value_range=coding.value_range,
            stack=stack,
            step=step,
            fill_values=array.fill_values(piece),
        )


def _chosen(
    arrays: Sequence[StoredArray], columns: Sequence[str | int]
) -> list[tuple[StoredArray, list[str | int]]]:
    """Each chosen array, and the channels chosen of it. `name:2` is channel 2 of an array."""
    if not columns:
        real = [array for array in arrays if array.dtype.kind != "c"] or arrays
        return [(array, []) for array in [*filter(_may_be_data, real)] or real]
    names = [array.name for array in arrays]
    channels: dict[int, list[str | int]] = {}
    for column in columns:
        name, colon, channel = str(column).rpartition(":")
        if len(arrays) == 1 and str(column).isdecimal() and str(column) not in names:
            channels.setdefault(0, []).append(column)
        elif colon and channel.isdecimal() and column not in names:
            channels.setdefault(_find(name, names), []).append(channel)
        else:
            channels.setdefault(_find(column, names), [])
    return [(arrays[at], wanted) for at, wanted in channels.items()]


def _find(column: str | int, names: Sequence[str]) -> int:
    """An array in a struct or a group also answers to its last name, if no other has that."""
    if isinstance(column, str):
        column = column.lstrip("/")
        ends = [re.split(r"[./]", name)[-1] for name in names]
        if column not in names and ends.count(column) == 1:
            return ends.index(column)
    return position(column, names, noun="array")


def _may_be_data(array: StoredArray) -> bool:
    is_measured = array.dtype.kind in "iuf" and prod(array.shape) > _MOST_SETTINGS
    return is_measured or array.axes is not None


def _is_axis(array: StoredArray, piece: Piece) -> bool:
    """Whether a signal only ever rises or falls, as times and wavelengths do and noise does not."""
    if piece.layout != "signal" or array.axes is not None:
        return False
    steps: FloatArray = np.diff(array.load(piece))
    is_one_way = (steps >= 0).all() or (steps <= 0).all()
    return bool(len(steps) >= _MOST_SETTINGS and is_one_way and np.mean(steps != 0) > 0.5)


def _is_cut_from_volume(array: StoredArray, piece: Piece) -> bool:
    depth = dict(zip(array.axes or "", array.shape, strict=False)).get("Z", 1)
    return depth > 1 and piece.layout == "image" and prod(array.shape) > MAX_LENGTH


def _note(names: Sequence[str]) -> str:
    listed = ", ".join(names[:_MOST_LISTED]) + (", …" if len(names) > _MOST_LISTED else "")
    return f"Passed over {listed}, as axes, masks or settings; the option column can choose them."
