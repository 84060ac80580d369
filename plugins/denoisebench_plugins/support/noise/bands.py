"""Correlated noise in the bands of an orthogonal wavelet transform."""

import numpy as np
import pywt

from denoisebench_plugins.support.imaging.covariance import Covariance, decimated, variances_of


def band_deviations(covariance: Covariance, wavelet: str, levels: int) -> list[dict[str, float]]:
    """The noise's deviation in each detail band, in units of σ, for a covariance of one plane.

    The levels and their bands are ordered and named as `pywt.wavedecn` has them: coarsest first.
    """
    filters = pywt.Wavelet(wavelet)
    halves = {"a": filters.dec_lo, "d": filters.dec_hi}
    deviations = []
    for _ in range(levels):
        bands = {"": covariance}
        for axis in range(1, covariance.ndim):
            bands = {
                name + half: decimated(band, taps, axis)
                for name, band in bands.items()
                for half, taps in halves.items()
            }
        covariance = bands.pop("a" * (covariance.ndim - 1))
        deviations.append({name: np.sqrt(variances_of(band)[0]) for name, band in bands.items()})
    return deviations[::-1]
