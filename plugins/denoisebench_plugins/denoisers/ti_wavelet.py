"""Translation-invariant wavelet shrinkage."""

from collections.abc import Callable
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

        def shrink(values: FloatArray, level: int, band: str) -> FloatArray:
            cut = threshold * sigma * sigmas[-1 - level].get(band, 1)
            with np.errstate(divide="ignore", over="ignore"):  # Coefficients of zero.
                return np.asarray(pywt.threshold(values, cut, mode))

        filters = np.array(pywt.Wavelet(name).filter_bank[2:])
        apply = partial(_shrink_every_shift, shrink=shrink, filters=filters, depth=depth)
        reach = (filters.shape[1] - 1) * (2**depth - 1)
        return filter_in_blocks(apply, plane, reach=reach, multiple=1)

    return as_gaussian(partial(plane_by_plane, denoise), y, sigma, noise)


def _shrink_every_shift(
    block: FloatArray,
    *,
    shrink: Callable[[FloatArray, int, str], FloatArray],
    filters: FloatArray,
    depth: int,
) -> FloatArray:
    """`pywt.swtn`, `shrink` on each detail band, and `pywt.iswtn`, which is slow.

    The block is filtered as one flat row, in which an axis is a stride. That spoils only the
    samples within the filters' reach of an edge.
    """
    strides = np.cumprod([1, *block.shape[:0:-1]])[::-1]

    def shrunk(values: FloatArray, level: int, band: str) -> FloatArray:
        """Split the band along the next axis, and join it again. It loses as much at each end."""
        if len(band) == block.ndim:
            if "d" in band:
                return shrink(values, level, band)
            return values if level + 1 == depth else shrunk(values, level + 1, "")
        stride = strides[len(band)] << level
        low = shrunk(_correlate(values, filters[0], stride), level, band + "a")
        high = shrunk(_correlate(values, filters[1], stride), level, band + "d")
        high = high[(high.size - low.size) // 2 :][: low.size]
        joined = _correlate(low, filters[0, ::-1] / 2, stride)
        joined += _correlate(high, filters[1, ::-1] / 2, stride)
        return joined

    estimate = shrunk(block.ravel(), 0, "")
    return np.pad(estimate, (block.size - estimate.size) // 2).reshape(block.shape)


def _correlate(values: FloatArray, taps: FloatArray, stride: int) -> FloatArray:
    """Σ taps[k] · values[i + k · stride], at each i where all of those exist."""
    sums = taps[0] * values[: values.size - (taps.size - 1) * stride]
    for k in range(1, taps.size):
        sums += taps[k] * values[k * stride :][: sums.size]
    return np.asarray(sums)
