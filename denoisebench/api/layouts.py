"""Settling whether an array is a signal, an image or a volume, where it enters.

A volume has the axes (slice, row, column). It is never 3 columns wide, so that a component can
tell it from a colour image by its shape alone.
"""

from typing import Literal, TypeAlias, get_args

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import InputError, did_you_mean
from denoisebench.api.traits import Layout

DeclaredLayout: TypeAlias = Literal["signal", "image", "volume"]

_MOST_SIGNALS = 64
_MOST_CHANNELS = 4
_SHAPES = {
    "signal": "(n,), one channel to an item",
    "image": "(h, w) or (h, w, 3)",
    "volume": "(slices, h, w)",
}


def layout_of(shape: tuple[int, ...], declared: DeclaredLayout | None = None) -> Layout:
    """What an array of this shape is. Raises `InputError` unless that is declared or certain."""
    if declared is not None and declared not in _SHAPES:
        raise InputError(
            f"unknown layout {declared!r}; {did_you_mean(str(declared), get_args(DeclaredLayout))}"
        )
    if len(shape) == 1 and declared in (None, "signal"):
        return "signal"
    if len(shape) == 3 and declared == "volume":
        return "volume"
    if len(shape) > 1 and shape[2:] in ((), (3,)) and declared in (None, "image"):
        short, long = sorted(shape[:2])
        if declared is None and long >= _doubtful_ratio(short) * short:
            raise InputError(
                f"the shape {shape} may be several signals or a thin image; set the option "
                "layout to signal or to image"
            )
        return "gray" if len(shape) == 2 else "colour"
    if declared:
        raise InputError(
            f"its layout is {declared}, so expected the shape {_SHAPES[declared]}, not {shape}"
        )
    advice = "; for a volume, set the option layout to volume" if len(shape) == 3 else ""
    raise InputError(f"expected the shape (n,), (h, w) or (h, w, 3), not {shape}{advice}")


def _doubtful_ratio(short: int) -> int:
    """How elongated a matrix must be to pass for this many signals: the fewer, the less."""
    return 4 if short <= _MOST_CHANNELS else 10 if short <= _MOST_SIGNALS else 20


def layout_by_axes(array: FloatArray) -> Layout:
    """For an array that a caller hands over alone, and so as one signal, image or volume."""
    if len(spatial_axes(array.shape)) == 3:
        return "volume"
    return layout_of(array.shape, "image" if array.ndim > 1 else "signal")


def lone_layout(array: FloatArray, declared: DeclaredLayout | None) -> Layout:
    """As `layout_by_axes`, but an axis that is short enough to hold channels is not guessed at."""
    if declared or array.ndim == 1:
        return layout_of(array.shape, declared)
    layout, short = layout_by_axes(array), min(array.shape)
    has_channels = layout == "volume" and short <= _MOST_CHANNELS
    has_signals = layout == "gray" and 1 < short <= _MOST_SIGNALS and array.size >= 50 * short**2
    if has_channels or has_signals:
        meant = "volume" if has_channels else "image"
        raise InputError(
            f"the shape {array.shape} may hold several channels; pass one at a time, or "
            f'layout="{meant}" if it is one {meant}'
        )
    return layout


def is_colour(shape: tuple[int, ...]) -> bool:
    """Whether an item of this shape is a colour image, which no volume can be mistaken for."""
    return shape[2:] == (3,)


def spatial_axes(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The axes other than colour: one for a signal, two for an image, three for a volume."""
    return (0, 1) if is_colour(shape) else tuple(range(len(shape)))


def arranged(array: FloatArray, layout: Layout) -> FloatArray:
    """The array as components get it: a volume with three slices last has them moved first."""
    if layout != "volume" or array.shape[2] != 3:
        return array
    if array.shape[1] == 3:
        raise InputError(f"a volume of shape {array.shape} cannot be told from a colour image")
    return np.ascontiguousarray(np.moveaxis(array, 2, 0))
