"""Translation-invariant wavelet shrinkage, by PyWavelets."""

from functools import partial
from typing import Annotated, Literal

import numpy as np
import pywt
from pydantic import Field, PositiveFloat

from denoisebench import LAYOUTS, FloatArray, NoiseModel, Range, component
from denoisebench_plugins.support.imaging.covariance import Covariance, plane_by_plane
from denoisebench_plugins.support.imaging.wavelets import WaveletName
from denoisebench_plugins.support.noise.bands import band_deviations
from denoisebench_plugins.support.noise.gaussian import as_gaussian
from denoisebench_plugins.support.windows import filter_in_blocks

_USUAL = {1: ("sym4", 6), 2: ("haar", 4), 3: ("haar", 3)}
"""The wavelet and the most levels, by the number of axes."""


@component(
    accepts=LAYOUTS,
    tune={"threshold": Range(1, 5), "wavelet": ["haar", "db2", "sym4"]},
    citation="R. R. Coifman and D. L. Donoho, “Translation-invariant de-noising”, in Wavelets and "
    "Statistics, 1995.",
)
def ti_wavelet(
    y: FloatArray,
    sigma: float,
    *,
    noise: NoiseModel | None = None,
    wavelet: WaveletName | None = None,
    threshold: PositiveFloat = 3.0,
    mode: Literal["hard", "garrote", "soft"] = "hard",
    levels: Annotated[int, Field(ge=1, le=12)] | None = None,
) -> FloatArray:
    """Threshold the wavelet coefficients of every shift of the data, and average the results.

    It uses the noise model: under correlated noise, each band has its own σ.

    Args:
        wavelet: An orthogonal wavelet of PyWavelets. By default `sym4` for a signal, else `haar`.
        threshold: In units of σ.
        mode: `soft` also shrinks the coefficients that it keeps, and `garrote` the smaller ones.
        levels: By default 6 for a signal, 4 for an image and 3 for a volume; fewer if it is small.
    """

    def denoise(plane: FloatArray, sigma: float, covariance: Covariance | None) -> FloatArray:
        usual, most = _USUAL[plane.ndim]
        name = wavelet or usual
        depth = min(levels or most, pywt.dwtn_max_level(plane.shape, name))
        if depth == 0 or sigma == 0:
            return plane
        sigmas = [{}] * depth if covariance is None else band_deviations(covariance, name, depth)

        def shrink(block: FloatArray) -> FloatArray:
            coarse, *details = pywt.swtn(block, name, depth, trim_approx=True)
            for bands, deviations in zip(details, sigmas, strict=True):
                for band, values in bands.items():
                    cut = threshold * sigma * deviations.get(band, 1)
                    with np.errstate(divide="ignore", over="ignore"):  # Coefficients of zero.
                        bands[band] = pywt.threshold(values, cut, mode)
            return np.asarray(pywt.iswtn([coarse, *details], name))

        reach = (pywt.Wavelet(name).dec_len - 1) * (2**depth - 1)
        return filter_in_blocks(shrink, plane, reach=reach, multiple=2**depth)

    return as_gaussian(partial(plane_by_plane, denoise), y, sigma, noise)
