"""What to assume of a camera's noise, given an estimate of it.

An estimate comes from the quiet regions. A camera smooths those most, so elsewhere its noise is
stronger and finer; and what detail they hold passes for coarse noise. So the level is measured
again over the whole photograph, and the spectrum is flattened towards it. The constants were chosen
on CC15, on JPEG copies of it, and on simulated cameras.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn

from denoisebench import FloatArray
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance
from denoisebench_plugins.support.imaging.frequencies import covariance_from, noise_spectrum

_SIDE = 32
_MOST_TILES = 48
"""Along each axis."""
_FREQUENCIES = np.hypot(*np.mgrid[:_SIDE, :_SIDE]) / (2 * _SIDE)
_BAND = (_FREQUENCIES >= 0.2) & (_FREQUENCIES < 0.3)
"""In cycles to a pixel: finer than most of a photograph's detail, and still full of its noise."""

_CORRECTION = (0.25, 10.0)
"""The least and the greatest level, as factors on the estimate's own."""
_LUMINANCE = (1.4, 3.5)
"""The least and the greatest power at any frequency, as factors on the level."""
_LEAST_CHROMINANCE = 0.6
"""A factor on the level, too."""
_CHROMINANCE_FACTOR = 1.4


def allow_for_camera(y: FloatArray, sigma: float, estimated: Covariance) -> Covariance:
    """The covariance to denoise `y` with, in the same units of σ² as the `estimated` one.

    Noise that does not look like a colour camera's is taken just as it was estimated.
    """
    is_spatial = estimated[0].size > 1
    if y.ndim < 3 or min(y.shape[:2]) < _SIDE or sigma == 0 or not is_spatial:
        return estimated
    spectrum = noise_spectrum(estimated, (3, _SIDE, _SIDE))
    if not _is_from_camera(spectrum):
        return estimated
    quiet_level = spectrum[0, _BAND].mean()
    level = np.clip(_level(y) / sigma**2, *np.multiply(quiet_level, _CORRECTION))
    spectrum[0] = np.clip(spectrum[0], *np.multiply(level, _LUMINANCE))
    spectrum[1:] = np.maximum(_CHROMINANCE_FACTOR * spectrum[1:], _LEAST_CHROMINANCE * level)
    return covariance_from(spectrum, _SIDE // 2)


def _is_from_camera(spectrum: Planes) -> bool:
    """Such noise has no streaks, and its fine grain is mostly in the luminance."""
    grain, *colours = spectrum[:, _BAND].mean(axis=1)
    has_streaks = spectrum[0, _BAND].max() > 7 * grain
    return bool(max(colours) < grain / 1.5 and not has_streaks)


def _level(y: FloatArray) -> float:
    """The luminance's power within the band, in a typical tile."""
    down, across = (max(_SIDE, size // _MOST_TILES) for size in y.shape[:2])
    tiles = sliding_window_view(y, (_SIDE, _SIDE), axis=(0, 1))[::down, ::across]
    luminance = tiles.sum(axis=2) / np.sqrt(3)
    powers = np.mean(dctn(luminance, axes=(2, 3), norm="ortho")[..., _BAND] ** 2, axis=2)
    is_unclipped = powers >= powers.mean() / 1000
    quiet, typical = np.quantile(powers[is_unclipped], [0.1, 0.5])
    # In a sharp photograph the typical tile is full of detail, and stands far above the quiet ones.
    return float(min(typical, 3 * quiet))
