"""Photon-counting noise."""

from math import hypot
from typing import Annotated

import numpy as np
from pydantic import Field

from denoisebench import LAYOUTS, FloatArray, NoiseModel, Skip, component

_MAX_COUNT = 1e18  # NumPy draws counts as 64-bit integers


@component(accepts=LAYOUTS)
def poisson(
    clean: FloatArray,
    sigma: float,
    *,
    read_noise: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 0.0,
    rng: np.random.Generator,
) -> tuple[FloatArray, NoiseModel]:
    """Poisson (shot) noise whose root-mean-square deviation over the item is σ.

    A value x becomes Poisson(x / step) × step, with step = σ² / mean(x). It is unbiased and has
    variance x × step, so bright regions are noisier than σ and dark ones less so.

    Args:
        read_noise: The deviation of Gaussian noise that is added on top, in the data's units.
    """
    noisy, step = _count_photons(clean, sigma, rng) if sigma else (clean.copy(), 0.0)
    if read_noise:
        noisy += read_noise * rng.standard_normal(clean.shape)
    return noisy, NoiseModel(hypot(sigma, read_noise), photon=step, read_noise=read_noise)


def _count_photons(
    clean: FloatArray, sigma: float, rng: np.random.Generator
) -> tuple[FloatArray, float]:
    """The counts in the data's units, and the size of one."""
    if clean.min() < 0 or not clean.any():
        raise Skip("Poisson noise needs values that are non-negative and not all zero")
    step = sigma**2 / float(clean.mean())
    if clean.max() > _MAX_COUNT * step:
        raise Skip(f"σ = {sigma:g} would take more than {_MAX_COUNT:g} photons in a sample")
    return step * rng.poisson(clean / step).astype(np.float64), step
