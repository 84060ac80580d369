"""A short-time Wiener filter, for sound and vibration."""

from typing import Annotated

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, PositiveFloat
from scipy.fft import irfft, rfft
from scipy.ndimage import correlate1d

from denoisebench import FloatArray, NoiseModel, Range, component
from denoisebench_plugins.support.imaging.covariance import LEAST_VARIANCE, Covariance, at_lags
from denoisebench_plugins.support.noise.gaussian import as_gaussian
from denoisebench_plugins.support.windows import filter_in_blocks

_OVERLAP = 4
"""How many frames hold each sample."""
_OVER_TIME = np.array([1, 2, 3, 2, 1]) / 9
_OVER_FREQUENCY = np.array([1, 4, 1]) / 6


@component(
    accepts=["signal"],
    tune={"window": [64, 256, 1024], "threshold": Range(1, 6)},
    citation="After S. F. Boll, “Suppression of acoustic noise in speech using spectral "
    "subtraction”, IEEE Trans. Acoustics, Speech and Signal Processing 27(2), 1979.",
)
def spectral_filter(
    y: FloatArray,
    sigma: float,
    *,
    noise: NoiseModel | None = None,
    window: Annotated[int, Field(ge=8, le=65_536, multiple_of=_OVERLAP)] = 256,
    threshold: PositiveFloat = 2.0,
) -> FloatArray:
    """Scale each frequency of each short frame by the share of its power that is not noise.

    Spectral subtraction gives a first estimate, and the spectrum of that sets a Wiener filter.
    It uses the noise model: under correlated noise, each frequency has its own σ.

    Args:
        window: The samples in a frame, a multiple of 4. Long frames suit steady tones.
        threshold: How many times the noise's power the first estimate subtracts.
    """
    taper = np.sin(np.pi * (np.arange(window) + 0.5) / window) ** 2
    taper /= np.linalg.norm(taper)

    def denoise(y: FloatArray, sigma: float, covariance: Covariance | None) -> FloatArray:
        floor = _noise_power(covariance, taper)

        def apply(block: FloatArray) -> FloatArray:
            spectra = _analyse(block, taper)
            power = correlate1d(np.abs(spectra) ** 2, _OVER_TIME, axis=0)
            power = correlate1d(power, _OVER_FREQUENCY, axis=1, mode="mirror")
            gains = 1 - threshold * floor / np.maximum(power, threshold * floor)
            power = np.abs(_analyse(_synthesise(gains * spectra, taper), taper)) ** 2
            return _synthesise(power / (power + floor) * spectra, taper)

        if sigma <= 1e-16 * np.ptp(y) or not sigma:
            return y
        level, hop = y.mean(), window // _OVERLAP
        scaled = (y - level) / sigma
        estimate = filter_in_blocks(apply, scaled, reach=10 * hop, multiple=hop)
        return np.asarray(level + sigma * estimate)

    return as_gaussian(denoise, y, sigma, noise)


def _noise_power(covariance: Covariance | None, taper: FloatArray) -> FloatArray:
    """The noise's expected power at each frequency of a frame, in units of σ²."""
    if covariance is None:
        return np.ones(len(taper) // 2 + 1)
    overlaps = irfft(np.abs(rfft(taper, 2 * len(taper))) ** 2)[: len(taper)]
    lags = at_lags(covariance, [len(taper) - 1])[0, len(taper) - 1 :] * overlaps
    return np.asarray(np.maximum(2 * rfft(lags).real - lags[0], LEAST_VARIANCE))


def _analyse(signal: FloatArray, taper: FloatArray) -> np.ndarray:
    """All frames in one call: SciPy's `ShortTimeFFT` loops over them in Python."""
    return rfft(sliding_window_view(signal, len(taper))[:: len(taper) // _OVERLAP] * taper)


def _synthesise(spectra: np.ndarray, taper: FloatArray) -> FloatArray:
    hop = len(taper) // _OVERLAP
    frames = (irfft(spectra) * (hop * taper)).reshape(len(spectra), _OVERLAP, hop)
    signal = np.zeros((len(spectra) + _OVERLAP - 1, hop))
    for part in range(_OVERLAP):
        signal[part : part + len(spectra)] += frames[:, part]
    return signal.ravel()
