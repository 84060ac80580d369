"""Remove correlated noise that is too coarse for 8×8 blocks to see."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance, decimated, variances_of
from denoisebench_plugins.support.imaging.frequencies import restore_clean_frequencies

Denoise: TypeAlias = Callable[[Planes, Covariance], Planes]

HALO = 32
"""The context that a tile needs for its coarser scales."""

_HALVINGS = 2
_LEAST_SIDE = 24
_HALF_BAND = np.array([-1, 0, 9, 16, 9, 0, -1]) / 32
_BLUR = np.array([1, 4, 6, 4, 1]) / 16
_COARSE_SHARE = 1.3 * np.sum(_HALF_BAND**2) ** 2
"""Noise is coarse if halving leaves this much of its variance: 1.3 times what white noise keeps."""


def denoise_by_scales(denoise: Denoise, noisy: Planes, covariance: Covariance) -> Planes:
    """Run `denoise` at full size and, where the noise is coarse, at half and a quarter of it.

    Each scale supplies only its own lower frequencies, which are free of its ringing. This follows
    Pierazzo, Morel and Facciolo, “Multi-scale DCT denoising” (2017).
    """
    estimate = _by_scales(denoise, noisy, covariance, _HALVINGS)
    return restore_clean_frequencies(estimate, noisy, covariance)


def _by_scales(denoise: Denoise, noisy: Planes, covariance: Covariance, halvings: int) -> Planes:
    estimate = denoise(noisy, covariance)
    if halvings == 0 or min(noisy.shape[1:]) < _LEAST_SIDE:
        return estimate
    halved = decimated(decimated(covariance, _HALF_BAND, 1), _HALF_BAND, 2)
    if np.all(variances_of(halved) < _COARSE_SHARE * variances_of(covariance)):
        return estimate
    coarse = _by_scales(denoise, _halve(noisy), halved, halvings - 1)
    return estimate + _double(_smooth(coarse - _halve(estimate), _BLUR), noisy.shape)


def _halve(planes: Planes) -> Planes:
    return _smooth(planes, _HALF_BAND, step=2)


def _double(planes: Planes, shape: tuple[int, ...]) -> Planes:
    spread = np.zeros(shape, np.float32)
    spread[:, ::2, ::2] = planes
    return _smooth(spread, 2 * _HALF_BAND)


def _smooth(planes: Planes, taps: FloatArray, *, step: int = 1) -> Planes:
    """Filter down and across, and keep every `step`th sample."""
    from scipy.ndimage import correlate1d  # White noise does not wait for this import.

    rows = correlate1d(planes, taps, axis=2, mode="mirror")[:, :, ::step]
    return correlate1d(rows, taps, axis=1, mode="mirror")[:, ::step]
