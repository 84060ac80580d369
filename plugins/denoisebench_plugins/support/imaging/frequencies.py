"""Filters over a whole plane, which tell frequencies apart more finely than a block can."""

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import LEAST_VARIANCE, Covariance

_LOST_DETAIL = 0.04
"""The variance, in units of σ², that an estimate is taken to lack at each frequency."""


def noise_spectrum(covariance: Covariance, shape: tuple[int, ...]) -> Planes:
    """The noise's variance at each frequency of the DCT of planes of this shape."""
    down, across = map(_cosines, shape[1:], np.array(covariance.shape[1:]) // 2)
    return np.asarray(np.maximum(down @ covariance @ across.T, LEAST_VARIANCE), np.float32)


def covariance_from(spectrum: Planes, reach: int) -> Covariance:
    """Undo `noise_spectrum`, up to a lag of `reach`, for noise that a mirror does not change."""
    # The DCT stops one short of the highest frequency. Each between the ends counts twice.
    whole = np.pad(spectrum, [(0, 0), (0, 1), (0, 1)], mode="edge")
    down, across = (
        _cosines(size, reach, size + 1) * np.c_[[0.5, *[1] * (size - 1), 0.5]] / size
        for size in spectrum.shape[1:]
    )
    return np.asarray(down.T @ whole @ across)


def _cosines(size: int, reach: int, count: int | None = None) -> FloatArray:
    """The first `count` cosines of a DCT of this size, at the lags from `-reach` to `reach`."""
    angles = np.pi / size * np.outer(np.arange(count or size), np.arange(-reach, reach + 1))
    return np.asarray(np.cos(angles))


def apply_gains(planes: Planes, gains: Planes) -> Planes:
    """Scale each frequency of the planes' DCT."""
    from scipy.fft import dctn, idctn  # White noise does not wait for this import.

    return np.asarray(idctn(gains * dctn(planes, axes=(1, 2)), axes=(1, 2)), np.float32)


def restore_clean_frequencies(estimate: Planes, noisy: Planes, covariance: Covariance) -> Planes:
    """Put back what was removed at frequencies that held little noise.

    The gain is a Wiener filter's, faded out as the noise rises to that of white noise.
    """
    spectrum = noise_spectrum(covariance, noisy.shape)
    gains = np.maximum(1 - spectrum, 0) * _LOST_DETAIL / (_LOST_DETAIL + spectrum)
    return estimate + apply_gains(noisy - estimate, gains)
