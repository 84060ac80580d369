"""Keep the large coefficients of an orthonormal transform, and zero the rest."""

from functools import partial
from typing import Literal

import numpy as np
import pywt
from pydantic import PositiveFloat

from denoisebench import FloatArray, NoiseModel, Range, Skip, component
from denoisebench_plugins.support.imaging.covariance import Covariance
from denoisebench_plugins.support.imaging.wavelets import WaveletName
from denoisebench_plugins.support.noise.bands import band_deviations
from denoisebench_plugins.support.noise.gaussian import as_gaussian


@component(
    tune={"threshold": Range(1, 6)},
    citation="D. L. Donoho and I. M. Johnstone, “Ideal spatial adaptation by wavelet shrinkage”, "
    "Biometrika 81(3), 1994.",
)
def hard_threshold(
    y: FloatArray,
    sigma: float,
    *,
    noise: NoiseModel | None = None,
    threshold: PositiveFloat | None = None,
    basis: Literal["auto", "samples"] | WaveletName = "auto",
) -> FloatArray:
    """Zero every coefficient whose magnitude is at most `threshold` times σ.

    On an image, the coefficients are the DCT of every 8×8 block, and the blocks are averaged.
    It uses the noise model: under correlated noise, each coefficient has its own σ.

    Args:
        threshold: In units of σ. By default, 3 for a signal and 2.7 for an image.
        basis: For a signal: `samples`, or an orthogonal wavelet such as `haar` or `db4`. `auto`
            takes whichever of `samples` and `haar` the signal is sparser in.
    """
    if y.ndim == 1:
        denoise = partial(_threshold_signal, threshold=threshold or 3.0, basis=basis)
    elif basis == "auto":
        denoise = partial(_threshold_image, threshold=threshold or 2.7)
    else:
        raise Skip("`basis` applies only to signals")
    return as_gaussian(denoise, y, sigma, noise)


def _threshold_image(
    y: FloatArray, sigma: float, covariance: Covariance | None, *, threshold: float
) -> FloatArray:
    # Signals need no compiler, so they do not wait for its import.
    from denoisebench_plugins.support.imaging.scales import HALO, denoise_by_scales
    from denoisebench_plugins.support.imaging.sliding_dct import threshold_blocks
    from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles

    denoise = partial(threshold_blocks, threshold=threshold)
    if covariance is None:
        return denoise_by_tiles(denoise, y, sigma, halo=7)
    by_scales = partial(denoise_by_scales, denoise, covariance=covariance)
    return denoise_by_tiles(by_scales, y, sigma, halo=HALO)


def _threshold_signal(
    y: FloatArray, sigma: float, covariance: Covariance | None, *, threshold: float, basis: str
) -> FloatArray:
    cut = threshold * sigma
    if basis == "samples" or cut == 0:
        return _keep(y, cut)
    wavelet = "haar" if basis == "auto" else basis
    coarse, *details = pywt.wavedec(y, wavelet)
    cuts = [cut] * len(details)
    if covariance is not None:
        levels = band_deviations(covariance, wavelet, len(details))
        cuts = [
            _band_cut(band, sigma * level["d"], threshold, cut)
            for band, level in zip(details, levels, strict=True)
        ]
    if basis == "auto" and _cost(y, cut) < sum(map(_cost, details, cuts)):
        return _keep(y, cut)
    return np.asarray(pywt.waverec([coarse, *map(_keep, details, cuts)], wavelet)[: len(y)])


def _band_cut(band: FloatArray, deviation: float, threshold: float, white_cut: float) -> float:
    """The cut for a band's own noise, unless the lower cut for white noise has less risk.

    Coarse bands can be full of signal, and a higher cut would remove more of it than of noise.
    """
    sizes = np.abs(band) / deviation

    def risk(cut: float) -> float:
        """Stein's estimate. The last term, for the jump at the cut, needs the density there."""
        near = np.exp(-2 * (sizes - cut) ** 2) * (2 / np.pi) ** 0.5
        return float(np.sum(np.where(sizes > cut, 1, sizes**2 - 1) + 2 * cut * near))

    return deviation * min(threshold, min(threshold, white_cut / deviation), key=risk)


def _keep(coefficients: FloatArray, cut: float) -> FloatArray:
    return np.where(np.abs(coefficients) > cut, coefficients, 0.0)


def _cost(coefficients: FloatArray, cut: float) -> float:
    """The least value of `‖c − u‖² + cut² ‖u‖₀`, which `_keep` attains."""
    return float(np.square(np.minimum(np.abs(coefficients), cut)).sum())
