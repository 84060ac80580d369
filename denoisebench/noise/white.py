"""The level of white noise."""

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.patches import Patches, Quiet
from denoisebench.noise.survey import Survey
from denoisebench.noise.white_signal import NORMAL_MAD, signal_variance

_LEAST_SAMPLES = 64
_LEAST_TILES = 20
_LEAST_VARYING = 0.02  # the share of samples that differ from their neighbour
_ROUNDING = 1e-14
_NOISY_SHARE = 0.1
_TELLING_SHARE = 0.003  # of patches that look like white noise alone
_LEAST_TRUST = 0.6  # a factor on the variance, where there are none


def white_sigma(y: FloatArray) -> float:
    """The deviation of the white noise in a signal or an image."""
    survey = Survey(y)
    return float(survey.unit * np.sqrt(white_variance(survey)))


def white_variance(survey: Survey) -> float:
    """The variance of the white noise, in the survey's unit."""
    if survey.axes == 1 and len(survey.y) >= _LEAST_SAMPLES:
        return signal_variance(survey)
    if survey.axes == 1 or len(survey.tiles) < _LEAST_TILES:
        wavelets = ["haar", "db8"] if survey.axes == 1 else ["db2"]
        return min(_wavelet_median(survey.y / survey.unit, name) for name in wavelets) ** 2
    # In colour, the quietest patches are mostly colour differences, which have the least texture.
    patches = Patches.joined(survey.planes)
    # Along both axes, so that a clean ramp does not count.
    varying = np.mean(np.abs(np.diff(np.diff(survey.tiles[::7]), axis=-2)) > _ROUNDING)
    if not len(patches) or varying < _LEAST_VARYING:
        return 0.0
    quiet = patches.quiet()
    # Where little varies, it may be the edges of a clean drawing, or noise inside a mask.
    looks_like_noise = quiet.share > _NOISY_SHARE and quiet.is_even
    is_noisy = varying > 2 * _NOISY_SHARE or looks_like_noise
    return _beneath_texture(quiet) if is_noisy else 0.0


def _beneath_texture(quiet: Quiet) -> float:
    """The variance, lowered if no patch shows the noise alone, for then it is only an upper bound.

    Such a picture has little to gain from denoising, and much to lose.
    """
    caution = np.interp(quiet.share, [0, _TELLING_SHARE], [_LEAST_TRUST, 1])
    # The more texture even the quietest patches hold, the more of it reaches their detail.
    return float(caution * quiet.variance / max(1, quiet.texture / (1.2 * quiet.variance)))


def _wavelet_median(y: FloatArray, wavelet: str) -> float:
    """σ from the median finest wavelet coefficient, for data that is too small for patches.

    Donoho and Johnstone, "Ideal spatial adaptation by wavelet shrinkage", 1994. Haar leaks least
    at jumps, a long wavelet least on oscillations, and db2 cancels an image's slopes.
    """
    import pywt

    axes = [axis for axis, length in enumerate(y.shape[:2]) if length > 1]
    if not axes:
        return 0.0
    detail = np.abs(pywt.dwtn(y, wavelet, mode="periodization", axes=axes)["d" * len(axes)])
    # Saturated or padded regions hold no noise, and would drag the median to zero.
    noisy = detail[detail > 1e-14]
    return float(np.median(noisy) / NORMAL_MAD) if noisy.size > _NOISY_SHARE * detail.size else 0.0
