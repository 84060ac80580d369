"""Turning users' files into items, for the `files` and `pairs` sources."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
from pydantic import FiniteFloat, PositiveInt

from denoisebench import Dataset, FloatArray, InputError, Pair
from denoisebench_plugins.support.datasets.choosing import listing
from denoisebench_plugins.support.formats.document import Options
from denoisebench_plugins.support.formats.reading import IMAGES, TABLES, read
from denoisebench_plugins.support.imaging.colour import LUMA

Columns: TypeAlias = str | int | list[str | int] | None
Bounds: TypeAlias = tuple[FiniteFloat, FiniteFloat] | None
Size: TypeAlias = PositiveInt | tuple[PositiveInt, PositiveInt] | None

MAX_WINDOWS = 100_000
_OVERSHOOT = 0.1  # resampling can carry a clean image slightly out of its range


@dataclass(frozen=True)
class _Cut:
    pieces: Mapping[str, FloatArray]
    """By the ending of the item's name. The first axis runs over the files of a group."""
    data_range: tuple[float, float] | None
    sample_rate: float | None


@dataclass(frozen=True)
class Cutter:
    """Reads a group of matching files, the clean one first, and cuts them all alike."""

    options: Options
    data_range: Bounds
    gray: bool
    crop: Size
    window: Size

    def __post_init__(self) -> None:
        if self.data_range and self.data_range[0] >= self.data_range[1]:
            raise InputError(f"data_range: expected [low, high], not {list(self.data_range)}")

    def dataset(
        self,
        groups: Mapping[str, tuple[Path, ...]],
        make_item: Callable[[FloatArray], FloatArray | Pair],
        passed_over: Sequence[str],
    ) -> Dataset:
        # A file's items are loaded one after another. Tables are slow to parse, and small after it.
        all_tables = all(group[0].suffix.lower() in TABLES for group in groups.values())
        cut = lru_cache(maxsize=None if all_tables else 1)(self._cut)
        places, ranges = {}, set[tuple[float, float] | None]()
        rates = dict[str, float]()
        for name, group in groups.items():
            if group[0].suffix.lower() in IMAGES and not self.window:  # one item: no need to look
                places[name] = (group, "")
                ranges.add((0.0, 1.0))
            else:
                places |= {name + ending: (group, ending) for ending in cut(group).pieces}
                ranges.add(cut(group).data_range)
                if rate := cut(group).sample_rate:
                    rates |= {name + ending: rate for ending in cut(group).pieces}

        def load(name: str) -> FloatArray | Pair:
            group, ending = places[name]
            return make_item(cut(group).pieces[ending].copy())

        count = f"{len(passed_over)} file{'s' * (len(passed_over) > 1)}"
        note = f"Passed over {count}, as hidden or not data: {listing(passed_over)}."
        return Dataset(
            list(places),
            load,
            data_range=ranges.pop() if len(ranges) == 1 else None,
            layout="image" if all(g[0].suffix.lower() in IMAGES for g in groups.values()) else None,
            notes=[note] if passed_over else [],
            sample_rate=rates,
        )

    def _cut(self, group: tuple[Path, ...]) -> _Cut:
        clean, data_range, rate = self._read(group[0], is_clean=True)
        files = [clean, *(self._read(path, is_clean=False)[0] for path in group[1:])]
        shapes = [[values.shape for values in parts.values()] for parts in files]
        if shapes[0] != shapes[-1]:
            first, last = (", ".join(map(str, each)) for each in shapes)
            raise InputError(f"{group[0]} has the shape {first}, but {group[-1]} has {last}")
        if len(clean) > 1 and list(clean) != list(files[-1]):
            raise InputError(f"{group[0]} and {group[-1]} differ in the names of their parts")
        pieces = {}
        for name, *matching in zip(clean, *(parts.values() for parts in files), strict=True):
            stack = np.stack(matching)
            if stack.ndim == 2:
                stack = stack[:, ~np.isnan(stack).any(axis=0)]
            ending = f":{name}" if len(clean) > 1 else ""
            for number, piece in self._windows(self._cropped(stack, group[0]), group[0]).items():
                pieces[ending + number] = piece
        return _Cut(pieces, data_range, rate)

    def _read(
        self, path: Path, *, is_clean: bool
    ) -> tuple[dict[str, FloatArray], Bounds, float | None]:
        """A file's parts, with images scaled from 0 to 1, their shared range, and their rate."""
        document = read(path, self.options)
        bounds = self.data_range or document.value_range
        parts, ranges = {}, set[Bounds]()
        for name, values in document.parts.items():
            is_image = values.ndim > 1
            if is_clean and (is_image or self.data_range):
                _check_range(values, bounds or (0, 1), path)
            if self.gray and values.ndim == 3:
                values = values @ LUMA
                # Keep to the file's levels, as MATLAB, OpenCV and Pillow do.
                values = np.rint(values) if document.value_range else values
            if is_image and bounds:
                values = (values - bounds[0]) / (bounds[1] - bounds[0])
            parts[name] = values
            ranges.add((0.0, 1.0) if is_image else bounds)
        return parts, ranges.pop() if len(ranges) == 1 else None, document.sample_rate

    def _cropped(self, stack: FloatArray, path: Path) -> FloatArray:
        if not self.crop:
            return stack
        sides = _sides(self.crop, stack, f"{path}: crop")
        starts = [(full - side) // 2 for full, side in zip(stack.shape[1:], sides, strict=False)]
        return _piece(stack, starts, sides)

    def _windows(self, stack: FloatArray, path: Path) -> dict[str, FloatArray]:
        if not self.window:
            return {"": stack}
        sides = _sides(self.window, stack, f"{path}: window")
        counts = [full // side for full, side in zip(stack.shape[1:], sides, strict=False)]
        total = int(np.prod(counts))
        if total > MAX_WINDOWS:
            raise InputError(f"{path}: {total:,} windows are past the limit of {MAX_WINDOWS:,}")
        return {
            f"#{number:0{len(str(total))}}": _piece(stack, np.multiply(at, sides).tolist(), sides)
            for number, at in enumerate(np.ndindex(*counts), start=1)
        }


def as_columns(column: Columns) -> list[str | int]:
    """The `column` option as a list."""
    return column if isinstance(column, list) else [] if column is None else [column]


def _check_range(values: FloatArray, bounds: tuple[float, float], path: Path) -> None:
    (low, high), least, most = bounds, np.nanmin(values), np.nanmax(values)
    if max(low - least, most - high) > _OVERSHOOT * (high - low):
        raise InputError(
            f"{path}: its values run from {least:g} to {most:g}, outside [{low:g}, {high:g}]; "
            "set the option data_range to the least and greatest possible value"
        )


def _sides(size: int | tuple[int, int], stack: FloatArray, where: str) -> tuple[int, ...]:
    shape = stack.shape[1:3]
    sides = (size,) * len(shape) if isinstance(size, int) else tuple(size)
    if len(sides) != len(shape) or np.greater(sides, shape).any():
        wanted, found = ("×".join(map(str, each)) for each in (sides, shape))
        raise InputError(f"{where} {wanted} does not fit in {found} samples")
    return sides


def _piece(stack: FloatArray, starts: Sequence[int], sides: Sequence[int]) -> FloatArray:
    return stack[:, *(slice(at, at + side) for at, side in zip(starts, sides, strict=True))]
