"""How stored samples stand for values: plainly, scaled, inverted, as inks or through a palette."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray
from denoisebench_plugins.support.formats.rounding import cast

Samples: TypeAlias = NDArray[Any]

_SMOOTH_STEP = 12  # of 255: how much neighbouring entries of a look-up table differ at most
_FAR = 1e4  # in gray levels, so that no change of colour makes up for a change of opacity


@dataclass(frozen=True)
class Coding:
    """A way from stored samples to values, and back. Colours are on the last axis."""

    decode: Callable[[Samples], FloatArray]
    encode: Callable[[FloatArray, Samples], Samples]
    """Given new values and the old samples, the new samples."""
    value_range: tuple[float, float] | None = None
    colours: int = 1
    """How many colours a decoded pixel has, if the coding settles that."""
    step: float = 1.0
    """What one stored count is worth."""
    is_palette: bool = False
    """Only a few colours can be stored."""


def plain(white: int | None = None) -> Coding:
    """Samples are values, from 0 to `white` if they have such a limit."""

    def encode(values: FloatArray, old: Samples) -> Samples:
        is_limited = white and old.dtype.kind != "f"
        return cast(values.clip(0, white) if is_limited else values, old.dtype)

    return Coding(lambda samples: samples.astype(np.float64), encode, (0, white) if white else None)


def scaled(
    slope: float, intercept: float, value_range: tuple[float, float] | None = None
) -> Coding:
    """A value is slope × sample + intercept."""

    def encode(values: FloatArray, old: Samples) -> Samples:
        values = values.clip(*value_range) if value_range else values
        return cast((values - intercept) / slope, old.dtype)

    return Coding(
        lambda samples: samples.astype(np.float64) * slope + intercept,
        encode,
        value_range,
        step=abs(slope),
    )


def inks(white: int) -> Coding:
    """CMYK, seen as RGB. Black stays as it was, unless the new colour is too light for that."""

    def decode(samples: Samples) -> FloatArray:
        paper = white - samples.astype(np.float64)
        return paper[..., :3] * paper[..., 3:] / white

    def encode(values: FloatArray, old: Samples) -> Samples:
        values = values.clip(0, white)
        light = np.maximum(white - old[..., 3:], np.ceil(values.max(axis=-1, keepdims=True)))
        paper = np.concatenate([white * values / np.maximum(light, 1), light], axis=-1)
        return cast(white - paper, old.dtype)

    return Coding(decode, encode, (0, white), colours=3)


def converted(mode: str) -> Coding:
    """Another of Pillow's colour spaces, such as LAB, seen as RGB."""
    from PIL import Image

    def convert(samples: Samples, source: str, target: str) -> Samples:
        image = Image.frombytes(source, samples.shape[1::-1], samples.tobytes())
        return np.asarray(image.convert(target))

    return Coding(
        lambda samples: convert(samples, mode, "RGB").astype(np.float64),
        lambda values, _: convert(cast(values, np.dtype(np.uint8)), "RGB", mode),
        (0, 255),
        colours=3,
    )


def indexed(palette: Samples, opacity: Samples | None = None) -> Coding:
    """Samples that point into a palette of 8-bit colours, with a row for each.

    A look-up table, whose colours run smoothly, only tints one channel, so its samples are the
    values. Otherwise the colours are, and a new colour becomes the nearest that is as opaque.
    """
    is_gray = bool((palette == palette[:, :1]).all())
    colours = palette[:, :1].astype(np.float64) if is_gray else palette.astype(np.float64)
    alpha = np.zeros(len(palette)) if opacity is None else opacity * _FAR
    is_smooth = len(palette) > 16 and np.abs(np.diff(colours, axis=0)).max() <= _SMOOTH_STEP
    is_padded = len(np.unique(colours, axis=0)) < len(palette) / 2
    if is_smooth and not (is_gray or is_padded or np.ptp(alpha)):
        return plain(len(palette) - 1)

    def encode(values: FloatArray, old: Samples) -> Samples:
        from scipy.spatial import KDTree

        wanted = np.column_stack([values.reshape(old.size, -1), alpha.take(old.ravel())])
        _, nearest = KDTree(np.column_stack([colours, alpha])).query(wanted)
        return np.reshape(nearest, old.shape).astype(old.dtype)

    table = colours[:, 0] if is_gray else colours
    return Coding(
        lambda at: table.take(at, axis=0), encode, (0, 255), colours.shape[1], is_palette=True
    )


def upright(pixels: Samples, orientation: int) -> Samples:
    """Apply an EXIF orientation, from 1 to 8, to the first two axes."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return pixels[:, ::-1] if orientation in (2, 3, 6, 7) else pixels
