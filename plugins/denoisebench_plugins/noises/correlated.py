"""Gaussian noise that is correlated between neighbouring samples."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field
from scipy.signal import fftconvolve

from denoisebench import LAYOUTS, FloatArray, NoiseModel, component, is_colour
from denoisebench_plugins.noises.kernels import KernelName, plausible, unit_kernel


@component(accepts=LAYOUTS)
def correlated(
    clean: FloatArray,
    sigma: float,
    *,
    kernel: Annotated[
        KernelName | list[float] | list[list[float]] | Path,
        Field(union_mode="left_to_right"),
        AfterValidator(plausible),
    ] = "gaussian",
    width: Annotated[float, Field(ge=0.1, le=64)] | None = None,
    rng: np.random.Generator,
) -> tuple[FloatArray, NoiseModel]:
    """White Gaussian noise convolved with a kernel, and scaled to a deviation of σ.

    It is as strong at the borders as anywhere. Each colour, and each slice of a volume, gets
    its own draw.

    Args:
        kernel: A list of numbers, a list of rows, a .npy or text file of them, or a name:
            `gaussian` or `low-pass` (a Gaussian blur), `high-pass` (what that blur removes),
            `pink` (power that falls as 1/f), or `horizontal` or `vertical` (streaks, by a
            triangle). On an image, a single list runs along the rows.
        width: The scale of a named kernel, in samples: the blur's standard deviation (1 by
            default), or how far pink noise and streaks reach to each side (16).
    """
    axes = min(clean.ndim, 2)
    taps = unit_kernel(kernel, width, axes)
    correlation = fftconvolve(taps, np.flip(taps))
    is_white = np.count_nonzero(taps) == 1
    first = 0  # of the axes that are convolved
    if is_colour(clean.shape):
        taps, correlation = taps[..., None], correlation[..., None, None] * np.eye(3)
    elif clean.ndim == 3:
        taps, first = taps[None], 1
    white = rng.standard_normal(np.add(clean.shape, taps.shape) - 1)
    noise = fftconvolve(white, taps, mode="valid", axes=range(first, first + axes))
    return clean + sigma * noise, NoiseModel(sigma, correlation=None if is_white else correlation)
