"""The covariance of stationary noise, and what linear filters make of it."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from denoisebench import OPPONENT, FloatArray, NoiseModel, is_colour, spatial_axes

Covariance: TypeAlias = FloatArray
"""The noise's covariance at each lag, in units of σ², for each plane.

The first axis has one plane, or three opponent colours. The others are odd, with lag zero in the
middle.
"""

LEAST_VARIANCE = 1e-4
"""In units of σ². A correlation that was estimated or cut short can imply less, or below zero."""

_NEARLY_WHITE = 0.25
"""A spectrum that stays this close to 1 gains nothing from being told apart from white noise."""


def covariance_of(noise: NoiseModel, shape: tuple[int, ...]) -> Covariance | None:
    """The covariance in each plane of an item of this shape, or None if it is as good as white."""
    if noise.correlation is None:
        return None
    covariance: Covariance
    if noise.correlation.ndim == 4:
        covariance = np.einsum("pc,hwcd,pd->phw", OPPONENT, noise.correlation, OPPONENT)
    elif len(spatial_axes(shape)) == 3:  # The slices are independent.
        covariance = noise.correlation[None, None]
    else:
        covariance = np.stack([noise.correlation] * (3 if len(shape) == 3 else 1), dtype=float)
    lags = covariance.reshape(len(covariance), -1)
    white = np.eye(1, lags.shape[1], lags.shape[1] // 2)
    return None if np.abs(lags - white).sum(axis=1).max() < _NEARLY_WHITE else covariance


def plane_by_plane(
    denoise: Callable[[FloatArray, float, Covariance | None], FloatArray],
    y: FloatArray,
    sigma: float,
    covariance: Covariance | None,
) -> FloatArray:
    """Give a denoiser of one channel each opponent plane of a colour image, or else all of `y`."""
    if not is_colour(y.shape):
        return denoise(y, sigma, covariance)
    planes = [
        denoise(y @ colour, sigma, None if covariance is None else covariance[[at]])
        for at, colour in enumerate(OPPONENT)
    ]
    return np.asarray(np.stack(planes, axis=-1) @ OPPONENT)


def at_lags(covariance: Covariance, reach: Sequence[int]) -> Covariance:
    """Cut or pad each axis to the lags from `-reach` to `reach`."""
    spare = [size // 2 - wanted for size, wanted in zip(covariance.shape[1:], reach, strict=True)]
    kept = covariance[:, *(slice(extra, -extra) if extra > 0 else slice(None) for extra in spare)]
    return np.pad(kept, [(0, 0), *((max(-extra, 0),) * 2 for extra in spare)])


def variances_of(covariance: Covariance) -> FloatArray:
    """Each plane's variance."""
    return np.maximum(covariance[:, *(size // 2 for size in covariance.shape[1:])], LEAST_VARIANCE)


def decimated(covariance: Covariance, taps: ArrayLike, axis: int) -> Covariance:
    """The covariance after filtering the noise along an axis, and keeping every other sample."""
    response = np.correlate(np.asarray(taps), np.asarray(taps), "full")
    filtered = np.apply_along_axis(np.convolve, axis, covariance, response)
    size = filtered.shape[axis]
    return np.take(filtered, range(size // 2 % 2, size, 2), axis)
