"""Wavelet shrinkage, by scikit-image."""

import warnings
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import pywt

from denoisebench import LAYOUTS, FloatArray, NoiseModel, component, spatial_axes
from denoisebench_plugins.support.imaging.covariance import Covariance, plane_by_plane
from denoisebench_plugins.support.imaging.wavelets import WaveletName
from denoisebench_plugins.support.noise.bands import band_deviations
from denoisebench_plugins.support.noise.gaussian import as_gaussian


@component(
    accepts=LAYOUTS,
    tune={"wavelet": ["haar", "db2", "sym4", "sym8"], "mode": ["soft", "hard"]},
    citation="S. G. Chang, B. Yu and M. Vetterli, “Adaptive wavelet thresholding for image "
    "denoising and compression”, IEEE Trans. Image Processing 9(9), 2000.",
)
def wavelet(
    y: FloatArray,
    sigma: float,
    *,
    noise: NoiseModel | None = None,
    wavelet: WaveletName = "sym4",
    method: Literal["BayesShrink", "VisuShrink"] = "BayesShrink",
    mode: Literal["soft", "hard"] = "soft",
) -> FloatArray:
    """Threshold the detail coefficients of a decimated wavelet transform.

    It uses the noise model: under correlated noise, each band has its own σ. An input too small
    for one level of the wavelet comes back unchanged.

    Args:
        wavelet: An orthogonal wavelet of PyWavelets, such as `haar`, `db2` or `sym8`.
        method: `BayesShrink` fits a threshold to each band. `VisuShrink` uses σ √(2 ln n).
        mode: `soft` also shrinks the coefficients that it keeps.
    """
    denoise = partial(_shrink, wavelet=wavelet, method=method, mode=mode)
    estimate = as_gaussian(denoise, y, sigma, noise)
    if noise is None or not noise.photon:
        return estimate
    # Shrinking square roots wears bright peaks down; shrinking counts leaves noise on them.
    return (estimate + as_gaussian(denoise, y, sigma, replace(noise, photon=0.0))) / 2


def _shrink(
    y: FloatArray,
    sigma: float,
    covariance: Covariance | None,
    *,
    wavelet: str,
    method: str,
    mode: str,
) -> FloatArray:
    from skimage.restoration import denoise_wavelet

    sides = y.shape[: len(spatial_axes(y.shape))]
    levels, spread = pywt.dwtn_max_level(sides, wavelet), np.ptp(y)
    if len(sides) == 3:  # A volume is often thin, and one level would leave much of its noise.
        levels = pywt.dwtn_max_level(sorted(sides)[1:], wavelet)
    if levels == 0 or spread == 0 or sigma <= 1e-16 * spread:
        return y
    options = {"wavelet": wavelet, "wavelet_levels": levels, "method": method, "mode": mode}

    def shrink(plane: FloatArray, sigma: float, covariance: Covariance | None) -> FloatArray:
        # In units of σ, since scikit-image has an absolute floor on each band's variance.
        if covariance is None:
            return np.asarray(sigma * denoise_wavelet(plane / sigma, sigma=1, **options))
        deviations = band_deviations(covariance, wavelet, levels)
        return sigma * _shrink_bands(plane / sigma, deviations, wavelet, method, mode)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Level value")  # of the thin axis
        return plane_by_plane(shrink, y, sigma, covariance)


def _shrink_bands(
    y: FloatArray, deviations: list[dict[str, float]], wavelet: str, method: str, mode: str
) -> FloatArray:
    """Give each band its own σ, which scikit-image cannot (Johnstone and Silverman, 1997)."""
    coarse, *details = pywt.wavedecn(y, wavelet, level=len(deviations))
    for bands, sigmas in zip(details, deviations, strict=True):
        for name, sigma in sigmas.items():
            if method == "BayesShrink":
                cut = sigma**2 / max(np.mean(bands[name] ** 2) - sigma**2, 1e-16) ** 0.5
            else:
                cut = sigma * (2 * np.log(y.size)) ** 0.5
            with np.errstate(divide="ignore"):  # A coefficient of exactly zero.
                bands[name] = pywt.threshold(bands[name], cut, mode)
    return np.asarray(pywt.waverecn([coarse, *details], wavelet)[*map(slice, y.shape)])
