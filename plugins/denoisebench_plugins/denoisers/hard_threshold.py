"""Keep the large coefficients of an orthonormal transform, and zero the rest."""

from functools import partial
from typing import Literal

import numpy as np
import pywt
from pydantic import PositiveFloat

from denoisebench import FloatArray, Range, Skip, component
from denoisebench_plugins.support.imaging.wavelets import WaveletName


@component(
    tune={"threshold": Range(1, 6)},
    citation="D. L. Donoho and I. M. Johnstone, “Ideal spatial adaptation by wavelet shrinkage”, "
    "Biometrika 81(3), 1994.",
)
def hard_threshold(
    y: FloatArray,
    sigma: float,
    *,
    threshold: PositiveFloat | None = None,
    basis: Literal["auto", "samples"] | WaveletName = "auto",
) -> FloatArray:
    """Zero every coefficient whose magnitude is at most `threshold` times σ.

    On an image, the coefficients are the DCT of every 8×8 block, and the blocks are averaged.

    Args:
        threshold: In units of σ. By default, 3 for a signal and 2.7 for an image.
        basis: For a signal: `samples`, or an orthogonal wavelet such as `haar` or `db4`. `auto`
            takes whichever of `samples` and `haar` the signal is sparser in.
    """
    if y.ndim == 1:
        return _threshold_signal(y, (threshold or 3.0) * sigma, basis)
    if basis != "auto":
        raise Skip("`basis` applies only to signals")
    # Signals need no compiler, so they do not wait for its import.
    from denoisebench_plugins.support.imaging.sliding_dct import threshold_blocks
    from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles

    return denoise_by_tiles(partial(threshold_blocks, threshold=threshold or 2.7), y, sigma, halo=7)


def _threshold_signal(y: FloatArray, cut: float, basis: str) -> FloatArray:
    def keep(coefficients: FloatArray) -> FloatArray:
        return np.where(np.abs(coefficients) > cut, coefficients, 0.0)

    def cost(coefficients: FloatArray) -> float:
        """The least value of `‖c − u‖² + cut² ‖u‖₀`, which `keep` attains."""
        return float(np.square(np.minimum(np.abs(coefficients), cut)).sum())

    if basis == "samples" or cut == 0:
        return keep(y)
    wavelet = "haar" if basis == "auto" else basis
    coarse, *details = pywt.wavedec(y, wavelet)
    if basis == "auto" and cost(y) < sum(map(cost, details)):
        return keep(y)
    return np.asarray(pywt.waverec([coarse, *map(keep, details)], wavelet)[: len(y)])
