"""Wavelet shrinkage, by scikit-image."""

from typing import Literal

import numpy as np
import pywt

from denoisebench import FloatArray, component
from denoisebench_plugins.support.imaging.colour import OPPONENT
from denoisebench_plugins.support.imaging.wavelets import WaveletName


@component(
    tune={"wavelet": ["haar", "db2", "sym4", "sym8"], "mode": ["soft", "hard"]},
    citation="S. G. Chang, B. Yu and M. Vetterli, “Adaptive wavelet thresholding for image "
    "denoising and compression”, IEEE Trans. Image Processing 9(9), 2000.",
)
def wavelet(
    y: FloatArray,
    sigma: float,
    *,
    wavelet: WaveletName = "sym4",
    method: Literal["BayesShrink", "VisuShrink"] = "BayesShrink",
    mode: Literal["soft", "hard"] = "soft",
) -> FloatArray:
    """Threshold the detail coefficients of a decimated wavelet transform.

    An input too small for one level of the wavelet comes back unchanged.

    Args:
        wavelet: An orthogonal wavelet of PyWavelets, such as `haar`, `db2` or `sym8`.
        method: `BayesShrink` fits a threshold to each band. `VisuShrink` uses σ √(2 ln n).
        mode: `soft` also shrinks the coefficients that it keeps.
    """
    from skimage.restoration import denoise_wavelet

    levels, spread = pywt.dwtn_max_level(y.shape[:2], wavelet), np.ptp(y)
    if levels == 0 or spread == 0 or sigma <= 1e-16 * spread:
        return y
    options = {"wavelet": wavelet, "wavelet_levels": levels, "method": method, "mode": mode}

    def shrink(plane: FloatArray) -> FloatArray:
        # In units of σ, since scikit-image has an absolute floor on each band's variance.
        return np.asarray(sigma * denoise_wavelet(plane / sigma, sigma=1, **options))

    if y.ndim < 3:
        return shrink(y)
    return np.asarray(np.stack([shrink(y @ colour) for colour in OPPONENT], axis=-1) @ OPPONENT)
