"""Filters over a whole plane, which tell frequencies apart more finely than a block can."""

import numpy as np

from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.noise.covariance import LEAST_VARIANCE, Covariance

_LOST_DETAIL = 0.04
"""The variance, in units of σ², that an estimate is taken to lack at each frequency."""


def noise_spectrum(covariance: Covariance, shape: tuple[int, ...]) -> Planes:
    """The noise's variance at each frequency of the DCT of planes of this shape."""
    down, across = (
        np.cos(np.pi / size * np.outer(np.arange(size), np.arange(lags) - lags // 2))
        for size, lags in zip(shape[1:], covariance.shape[1:], strict=True)
    )
    return np.asarray(np.maximum(down @ covariance @ across.T, LEAST_VARIANCE), np.float32)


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
