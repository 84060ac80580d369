"""Settling what the axes of a stored array are, and cutting it into signals, images or volumes.

Axes are named by letters: N for the samples of a signal; Z, Y and X for space; S for the samples
of a pixel, such as its colours; C for channels; and any other, such as T, for frames.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeAlias

from denoisebench import InputError, layout_of
from denoisebench_plugins.support.formats.columns import position
from denoisebench_plugins.support.formats.data_file import FileLayout, PartLayout
from denoisebench_plugins.support.formats.limits import MAX_LENGTH, MAX_PARTS, check_size

Index: TypeAlias = tuple[int | slice, ...]

_MOST_CHANNELS = 4
_ALL = slice(None)


@dataclass(frozen=True)
class Piece:
    """Where one part lies in an array."""

    index: Index
    layout: PartLayout
    colour_axis: int | None
    """Where the colours are in what `index` selects."""
    channel: str
    frame: str


def axes_of(shape: tuple[int, ...], layout: FileLayout | None, *, frames_last: bool) -> str:
    """The axes of an array that does not name its own, if they are declared or certain.

    Args:
        shape: The array's shape.
        layout: What the user has said that it holds.
        frames_last: Frames follow the axes of space, as in MATLAB, and do not precede them.
    """
    sides = tuple(side for side in shape if side != 1)
    needs_every_axis = (layout, len(shape)) in (("image", 2), ("volume", 3))
    is_thin = needs_every_axis and len(sides) < len(shape)
    if is_thin and not frames_last:  # In MATLAB, every vector has two axes.
        return _axes_of_sides(shape, layout, frames_last)
    letters = iter(_axes_of_sides(sides, layout, frames_last))
    return "".join("T" if side == 1 else next(letters) for side in shape)


def may_be_signals(shape: tuple[int, ...]) -> bool:
    """Whether it is a matrix too elongated to be taken for an image unasked."""
    sides = tuple(side for side in shape if side != 1)
    try:
        layout_of(sides)
    except InputError:
        return len(sides) == 2
    return False


def _axes_of_sides(sides: tuple[int, ...], layout: FileLayout | None, frames_last: bool) -> str:
    def with_frames(axes: str) -> str:
        return axes.ljust(len(sides), "T") if frames_last else axes.rjust(len(sides), "T")

    if len(sides) < 2:
        return "N"
    if layout == "signal":
        samples = sides.index(max(sides))
        return "".join("N" if axis == samples else "C" for axis in range(len(sides)))
    if len(sides) == 2:
        layout_of(sides, None if layout is None else "image")  # refuses a doubtful shape
        return "YX"
    if layout == "volume":
        return with_frames("ZYX")
    if len(sides) == 3 and layout != "stack":
        if sides[2] == 3 or (sides[0] == 3 and min(sides[1:]) > _MOST_CHANNELS):
            axes = "YXS" if sides[2] == 3 else "SYX"
            layout_of((sides[axes.index("Y")], sides[axes.index("X")]), layout)
            return axes
        if layout and min(sides[0], sides[2]) <= _MOST_CHANNELS:
            return "YXC" if sides[2] < sides[0] else "CYX"
    if layout is None:
        raise InputError(
            f"the shape {sides} may be a volume, a stack of frames or an image with channels; set "
            "the option layout to volume, stack or image"
        )
    is_colour = len(sides) > 3 and sides[2 if frames_last else -1] == 3
    return with_frames("YXS" if is_colour else "YX")


def with_layout(axes: str, shape: tuple[int, ...], layout: FileLayout | None, colours: int) -> str:
    """The axes, with Z only where volumes are to be made of it, and T for every axis of frames."""
    long = [axis for axis, side in zip(axes, shape, strict=True) if side > 1]
    frames = [at for at, axis in enumerate(axes) if axis not in "NZYXSC" and shape[at] > 1]
    if layout == "volume" and "Z" not in long and frames and "Y" in axes:
        axes = axes.replace("Z", "T")
        axes = f"{axes[: frames[-1]]}Z{axes[frames[-1] + 1 :]}"
    elif layout != "volume":
        voxels = prod(side for axis, side in zip(axes, shape, strict=True) if axis in "ZYX")
        # A fifth of the limit takes nearly 1 GB to denoise, the most that a stack should need.
        is_too_large = prod(shape) > MAX_LENGTH and voxels > MAX_LENGTH / 5
        if layout in ("stack", "image") or "Z" not in long or is_too_large or colours > 1:
            axes = axes.replace("Z", "T")
    if "Z" in axes and colours > 1:
        raise InputError("a volume cannot be in colour; set the option layout to stack")
    return "".join(axis if axis in "NZYXSC" else "T" for axis in axes)


def pieces_of(
    shape: tuple[int, ...],
    axes: str,
    samples: Sequence[int | slice],
    columns: Sequence[str | int],
) -> list[Piece]:
    """Cut an array, in the order in which it is stored.

    Args:
        shape: The array's shape.
        axes: As `with_layout` gives them.
        samples: Along S, each channel: one sample, or the slice that makes a colour image.
        columns: The channels to keep, by number; all of them if there are none.
    """
    layout: PartLayout = "volume" if "Z" in axes else "image" if "Y" in axes else "signal"
    size = prod(side for axis, side in zip(axes, shape, strict=True) if axis in "NZYX")
    check_size(size, {"volume": "voxels", "image": "pixels", "signal": "samples"}[layout])
    steps: list[Sequence[int | slice]] = [
        samples if axis == "S" else range(side) if axis in "CT" else [_ALL]
        for axis, side in zip(axes, shape, strict=True)
    ]
    check_size(prod(map(len, steps)), "frames and channels", MAX_PARTS)
    counts = {
        kind: {at: len(steps[at]) for at, axis in enumerate(axes) if axis in letters}
        for kind, letters in (("channel", "CS"), ("frame", "T"))
    }
    numbers = [str(at + 1) for at in range(prod(counts["channel"].values()))]
    chosen = {position(column, numbers, noun="channel") for column in columns}
    pieces = []
    for place in product(*(range(len(step)) for step in steps)):
        if not chosen or _number(place, counts["channel"]) in chosen:
            index = tuple(step[at] for step, at in zip(steps, place, strict=True))
            kept = [axis for axis, at in zip(axes, index, strict=True) if isinstance(at, slice)]
            colour_axis = kept.index("S") if "S" in kept else None
            channel, frame = (_name(kind, place, each) for kind, each in counts.items())
            pieces.append(Piece(index, layout, colour_axis, channel, frame))
    return pieces


def _number(place: Sequence[int], counts: Mapping[int, int]) -> int:
    """Count through several axes as one."""
    number = 0
    for axis, count in counts.items():
        number = number * count + place[axis]
    return number


def _name(kind: str, place: Sequence[int], counts: Mapping[int, int]) -> str:
    total = prod(counts.values())
    return f"{kind} {_number(place, counts) + 1:0{len(str(total))}}" if total > 1 else ""
