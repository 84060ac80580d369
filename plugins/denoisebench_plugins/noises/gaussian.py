"""Additive white Gaussian noise."""

import numpy as np

from denoisebench import LAYOUTS, FloatArray, NoiseModel, Skip, component

_RESOLVED = 1e15
"""Up to this many σ, rounding changes the noise's variance by under 0.5%."""


@component(accepts=LAYOUTS)
def gaussian(
    clean: FloatArray,
    sigma: float,
    *,
    clip: bool = False,
    rng: np.random.Generator,
    data_range: tuple[float, float] | None = None,
) -> FloatArray | tuple[FloatArray, NoiseModel]:
    """Additive white Gaussian noise of standard deviation σ.

    Args:
        clip: Clip the noisy values to the source's range, as a sensor would.
    """
    if 0 < sigma * _RESOLVED < np.abs(clean).max():
        raise Skip(f"noise would be lost to rounding beside values of over {_RESOLVED:g} σ")
    noisy = clean + sigma * rng.standard_normal(clean.shape)
    if not clip:
        return noisy, NoiseModel(sigma)
    if data_range is None:
        raise Skip("clipped noise needs a source with a data range")
    return noisy.clip(*data_range, out=noisy)
