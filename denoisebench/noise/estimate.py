"""Estimating the noise from noisy data alone."""

import numpy as np

from denoisebench.api.arrays import FloatArray

_NORMAL_MAD = 0.6744897501960817


def estimate_sigma(y: FloatArray) -> float:
    """Estimate the standard deviation of white noise in a signal or an image.

    This is the median absolute finest-scale wavelet coefficient, scaled for a normal law
    (Donoho and Johnstone, "Ideal spatial adaptation by wavelet shrinkage", 1994).
    """
    # What leaks in from the signal only inflates an estimate. Haar leaks least at jumps, and a long
    # wavelet least on oscillations; db2 cancels an image's gradients.
    return min(_sigma_in(y, wavelet) for wavelet in (["haar", "db8"] if y.ndim == 1 else ["db2"]))


def _sigma_in(y: FloatArray, wavelet: str) -> float:
    import pywt

    axes = [axis for axis, length in enumerate(y.shape[:2]) if length > 1]
    if not axes:
        return 0.0
    detail = pywt.dwtn(y, wavelet, mode="periodization", axes=axes)["d" * len(axes)]
    # Saturated or padded regions hold no noise, and would drag the median to zero.
    noisy = np.abs(detail[np.abs(detail) > 1e-14 * np.abs(y).max()])
    enough = noisy.size > 0.1 * detail.size
    return float(np.median(noisy) / _NORMAL_MAD) if enough else 0.0
