"""Turning users' files into items, for the `files`, `pairs` and `noisy` sources."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from denoisebench import Dataset, FloatArray, InputError, Noisy, Pair
from denoisebench_plugins.support.datasets.choosing import listing
from denoisebench_plugins.support.datasets.file_options import FileOptions, Size
from denoisebench_plugins.support.formats.data_file import DataFile, Part, PartLayout
from denoisebench_plugins.support.formats.reading import PICTURES, TABLES, read
from denoisebench_plugins.support.imaging.colour import LUMA

Group: TypeAlias = tuple[Path, ...]

MAX_WINDOWS = 100_000
_MOST_NOTES = 5
_AXES = {"signal": 1, "image": 2, "volume": 3}
_OVERSHOOT = 0.1  # resampling can carry a clean image slightly out of its range
_NOISY_OVERSHOOT = 1.5


class _Opened(NamedTuple):
    first: DataFile
    parts: list[list[Part]]
    """Those of each file of a group."""


class _Place(NamedTuple):
    """Where an item lies."""

    group: Group
    part: int
    window: str
    """The ending of its name, or empty if the part is not cut into windows."""
    layout: PartLayout
    data_range: tuple[float, float] | None
    sample_rate: float | None = None


@dataclass(frozen=True)
class Cutter:
    """Reads a group of matching files, the clean one first, and cuts them all alike."""

    options: FileOptions
    is_noisy: bool = False
    """The first file is not clean either, so it may run far out of its range."""

    def dataset(
        self,
        groups: Mapping[str, Group],
        make_item: Callable[[FloatArray], FloatArray | Pair | Noisy],
        passed_over: Sequence[str],
    ) -> Dataset:
        """An item for each window of each part. `make_item` gets a row for each file of a group."""
        # A file's items are loaded one after another. Tables are slow to parse, and small after it.
        all_tables = all(group[0].suffix.lower() in TABLES for group in groups.values())
        opened = lru_cache(maxsize=1)(self._open)

        @lru_cache(maxsize=None if all_tables else 1)
        def cut(group: Group, at: int) -> dict[str, FloatArray]:
            return self._cut(group, [parts[at] for parts in opened(group).parts])

        places: dict[str, _Place] = {}
        notes: list[str] = []
        for name, group in groups.items():
            is_one_image = group[0].suffix.lower() in PICTURES and not self.options.window
            if is_one_image:  # There is no need to open it yet.
                places[name] = _Place(group, 0, "", "image", (0.0, 1.0))
                continue
            first = opened(group).first
            notes += [f"{name}: {note}" for note in first.notes]
            for at, (ending, part) in enumerate(first.contents.items()):
                stem = f"{name}:{ending}" if len(first.contents) > 1 else name
                whole = _Place(group, at, "", part.layout, self._range_of(part), first.sample_rate)
                for window in cut(group, at) if self.options.window or all_tables else [""]:
                    places[stem + window] = whole._replace(window=window)

        def load(name: str) -> FloatArray | Pair | Noisy:
            place = places[name]
            return make_item(cut(place.group, place.part)[place.window].copy())

        ranges = {place.data_range for place in places.values()}
        return Dataset(
            list(places),
            load,
            data_range=ranges.pop() if len(ranges) == 1 else None,
            layout={name: place.layout for name, place in places.items()},
            notes=_passed_over_note(passed_over) + notes[:_MOST_NOTES],
            sample_rate={name: at.sample_rate for name, at in places.items() if at.sample_rate},
        )

    def _range_of(self, part: Part) -> tuple[float, float] | None:
        """That of its items. Images and volumes are scaled, and signals are not."""
        if part.layout == "signal":
            return self.options.data_range or part.value_range
        return 0.0, 1.0

    def _open(self, group: Group) -> _Opened:
        first, *others = (read(path, self.options.reading) for path in group)
        for path, other in zip(group[1:], others, strict=True):
            names, counts = list(other.contents), (len(first.contents), len(other.contents))
            if max(counts) > 1 and list(first.contents) != names:
                raise InputError(f"{group[0]} and {path} differ in the names of their parts")
        return _Opened(first, [list(each.contents.values()) for each in (first, *others)])

    def _cut(self, group: Group, parts: Sequence[Part]) -> dict[str, FloatArray]:
        """The same part of each file, stacked and cut, by the ending of each window's name."""
        first = self._scaled(parts[0], group[0], is_clean=True)
        arrays = [first]
        for path, part in zip(group[1:], parts[1:], strict=True):
            arrays.append(other := self._scaled(part, path, is_clean=False))
            if other.shape != first.shape:
                raise InputError(
                    f"{group[0]} has the shape {first.shape}, but {path} has {other.shape}"
                )
        stack = np.stack(arrays)
        if parts[0].layout == "signal":
            stack = stack[:, ~np.isnan(stack).any(axis=0)]
        axes = _AXES[parts[0].layout]
        return self._windows(self._cropped(stack, axes, group[0]), axes, group[0])

    def _scaled(self, part: Part, path: Path, *, is_clean: bool) -> FloatArray:
        """A part's values. Those of an image or a volume run from 0 to 1."""
        values, bounds = part.load(), self.options.data_range or part.value_range
        is_signal = part.layout == "signal"
        if is_clean and (self.options.data_range or not is_signal):
            overshoot = _NOISY_OVERSHOOT if self.is_noisy else _OVERSHOOT
            _check_range(values, bounds or (0, 1), overshoot, path)
        if self.options.gray and part.layout == "image" and values.ndim == 3:
            values = values @ LUMA
            # Keep to the file's levels, as MATLAB, OpenCV and Pillow do.
            values = np.rint(values) if part.value_range else values
        return values if is_signal or not bounds else (values - bounds[0]) / (bounds[1] - bounds[0])

    def _cropped(self, stack: FloatArray, axes: int, path: Path) -> FloatArray:
        if not self.options.crop:
            return stack
        sides = _sides(self.options.crop, stack.shape[1 : axes + 1], f"{path}: crop")
        starts = [(full - side) // 2 for full, side in zip(stack.shape[1:], sides, strict=False)]
        return _piece(stack, starts, sides)

    def _windows(self, stack: FloatArray, axes: int, path: Path) -> dict[str, FloatArray]:
        if not self.options.window:
            return {"": stack}
        sides = _sides(self.options.window, stack.shape[1 : axes + 1], f"{path}: window")
        counts = [full // side for full, side in zip(stack.shape[1:], sides, strict=False)]
        total = int(np.prod(counts))
        if total > MAX_WINDOWS:
            raise InputError(f"{path}: {total:,} windows are past the limit of {MAX_WINDOWS:,}")
        return {
            f"#{number:0{len(str(total))}}": _piece(stack, np.multiply(at, sides).tolist(), sides)
            for number, at in enumerate(np.ndindex(*counts), start=1)
        }


def checked_sigma(sigma: float | None, stack: FloatArray) -> float | None:
    """The `sigma` option, unless it is plainly in gray levels for this stack of images."""
    if sigma is not None and sigma > 1 and stack.ndim > 2:
        raise InputError(f"sigma: images run from 0 to 1; for gray levels, divide {sigma:g} by 255")
    return sigma


def _passed_over_note(names: Sequence[str]) -> list[str]:
    if not names:
        return []
    noun = "file" if len(names) == 1 else "files"
    return [f"Passed over {len(names)} {noun}, as hidden or not data: {listing(names)}."]


def _check_range(
    values: FloatArray, bounds: tuple[float, float], overshoot: float, path: Path
) -> None:
    (low, high), least, most = bounds, np.nanmin(values), np.nanmax(values)
    if max(low - least, most - high) > overshoot * (high - low):
        raise InputError(
            f"{path}: its values run from {least:g} to {most:g}, outside [{low:g}, {high:g}]; "
            "set the option data_range to the least and greatest possible value"
        )


def _sides(size: Size, shape: tuple[int, ...], where: str) -> tuple[int, ...]:
    sides = (size,) * len(shape) if isinstance(size, int) else tuple(size)
    if len(sides) != len(shape) or np.greater(sides, shape).any():
        wanted, found = ("×".join(map(str, each)) for each in (sides, shape))
        raise InputError(f"{where} {wanted} does not fit in {found} samples")
    return sides


def _piece(stack: FloatArray, starts: Sequence[int], sides: Sequence[int]) -> FloatArray:
    return stack[:, *(slice(at, at + side) for at, side in zip(starts, sides, strict=True))]
