"""Salt-and-pepper noise."""

from typing import Annotated

import numpy as np
from pydantic import Field, FiniteFloat

from denoisebench import LAYOUTS, FloatArray, NoiseModel, Skip, component


@component(accepts=LAYOUTS)
def impulse(
    clean: FloatArray,
    sigma: float,
    *,
    share: Annotated[float, Field(ge=0, le=1)] | None = None,
    ends: tuple[FiniteFloat, FiniteFloat] | None = None,
    rng: np.random.Generator,
    data_range: tuple[float, float] | None = None,
) -> tuple[FloatArray, NoiseModel]:
    """Salt and pepper: some samples are replaced by one end of the source's range or the other.

    Each colour of a pixel is hit independently.

    Args:
        share: The chance that a sample is replaced. σ is then the deviation of Gaussian noise on
            the other samples. By default there is no such noise, and the share is the one that
            makes the root-mean-square deviation σ.
        ends: The two values that replace samples, in place of the ends of the source's range.
    """
    if (values := ends or data_range) is None:
        raise Skip("impulse noise needs a source with a data range, or its own `ends`")
    low, high = values
    impulse_power = float(np.mean((clean - low) ** 2 + (clean - high) ** 2)) / 2
    beneath = 0.0 if share is None else sigma
    if share is None:
        share = sigma**2 / impulse_power
        if share > 1:
            raise Skip(f"replacing every sample gives only σ = {impulse_power**0.5:.3g}")
    chance = rng.random(clean.shape)
    noisy = clean + beneath * rng.standard_normal(clean.shape)
    noisy[chance < share] = high
    noisy[chance < share / 2] = low
    total = (share * impulse_power + (1 - share) * beneath**2) ** 0.5
    return noisy, NoiseModel(total, read_noise=beneath, impulses=share, ends=ends)
