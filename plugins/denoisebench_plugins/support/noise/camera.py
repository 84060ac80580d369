"""What to assume of a camera's noise, given an estimate of it.

An estimate comes from the quiet regions. A camera smooths those most, so elsewhere its noise is
stronger and finer; and what detail they hold passes for coarse noise. So the level is measured
again over the whole photograph, and the spectrum is flattened towards it. The constants were chosen
on CC15, on JPEG copies of it, and on simulated cameras.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn

from denoisebench import FloatArray, spatial_axes
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.covariance import Covariance
from denoisebench_plugins.support.imaging.frequencies import covariance_from, noise_spectrum

_SIDE = 32
_MOST_TILES = 48
"""Along each axis."""
_STEP = 7  # between the rows that stand for the whole picture
_FREQUENCIES = np.hypot(*np.mgrid[:_SIDE, :_SIDE]) / (2 * _SIDE)
_BAND = (_FREQUENCIES >= 0.2) & (_FREQUENCIES < 0.3)
"""In cycles to a pixel: finer than most of a photograph's detail, and still full of its noise."""
_FINE = (_FREQUENCIES >= 0.35) & (_FREQUENCIES < 0.5)
"""A full-size photograph has little here: the lens blurs its detail, and the camera its noise."""

_CORRECTION = (0.25, 10.0)
"""The least and the greatest level, as factors on the estimate's own."""
_LUMINANCE = (1.4, 3.5)
"""The least and the greatest power at any frequency, as factors on the level."""
_LEAST_CHROMINANCE = 0.6
"""A factor on the level, too."""
_CHROMINANCE_FACTOR = 1.4


def allow_for_camera(y: FloatArray, sigma: float, estimated: Covariance) -> Covariance:
    """The covariance to denoise `y` with, in the same units of σ² as the `estimated` one.

    Only a camera's noise on a soft photograph is adjusted. Any other is taken as estimated.
    """
    is_spatial = estimated[0].size > 1
    if len(spatial_axes(y.shape)) != 2 or min(y.shape[:2]) < _SIDE or sigma == 0 or not is_spatial:
        return estimated
    spectrum = noise_spectrum(estimated, (len(estimated), _SIDE, _SIDE))
    powers = _tile_powers(y) / sigma**2
    quiet_level = spectrum[0, _BAND].mean()
    level = np.clip(_level(powers), *np.multiply(quiet_level, _CORRECTION))
    if not _is_from_camera(y, spectrum, level / quiet_level):
        return estimated
    relative_level = sigma * np.sqrt(level / len(spectrum)) / y[::_STEP].std()
    # So large a rise, to so much of the contrast, is more likely soft texture all over the picture.
    # Where it is nearly all of the contrast, the picture is flat and has no texture to lose.
    if level > 2 * quiet_level and 0.25 < relative_level < 0.75:
        return estimated
    # Flattening takes the finest detail for noise. The higher the level, the less there may be.
    if powers[:, _FINE].mean() > level * np.interp(relative_level, [0.1, 0.25], [0.5, 0.18]):
        return estimated
    spectrum[0] = np.clip(spectrum[0], *np.multiply(level, _LUMINANCE))
    spectrum[1:] = np.maximum(_CHROMINANCE_FACTOR * spectrum[1:], _LEAST_CHROMINANCE * level)
    return covariance_from(spectrum, _SIDE // 2)


def _is_from_camera(y: FloatArray, spectrum: Planes, correction: float) -> bool:
    """Such noise is smoothed, has no streaks, and has its grain mostly in the luminance."""
    grain, *colours = spectrum[:, _BAND].mean(axis=1)
    fine = spectrum[0, _FINE].mean()
    if fine > grain / 4 or spectrum[0, _BAND].max() > 7 * grain:
        return False
    if colours:
        # A camera that smooths its quiet regions much does more still to its colours.
        return bool(max(colours) < grain / max(1.5, correction / 1.3))
    # Gray has no colours to tell a camera from a plain blur, which leaves even less fine noise.
    is_eight_bit = len(np.unique(y[::_STEP])) <= 256
    return bool(is_eight_bit and fine > grain / 20)


def _tile_powers(y: FloatArray) -> FloatArray:
    """The luminance's power in tiles all over the picture, with the axes (tile, *frequency)."""
    down, across = (max(_SIDE, size // _MOST_TILES) for size in y.shape[:2])
    tiles = sliding_window_view(np.atleast_3d(y), (_SIDE, _SIDE), axis=(0, 1))[::down, ::across]
    luminance = tiles.sum(axis=2).reshape(-1, _SIDE, _SIDE) / np.sqrt(tiles.shape[2])
    return np.asarray(dctn(luminance, axes=(1, 2), norm="ortho") ** 2)


def _level(powers: FloatArray) -> float:
    """The power within the band, in a typical tile."""
    levels = powers[:, _BAND].mean(axis=1)
    is_unclipped = levels >= levels.mean() / 1000
    quiet, typical = np.quantile(levels[is_unclipped], [0.1, 0.5])
    # In a busy photograph the typical tile is full of detail, and stands far above the quiet ones.
    return float(min(typical, 3 * quiet))
