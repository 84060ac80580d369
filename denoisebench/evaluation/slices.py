"""Running a denoiser of gray images on each slice of a volume."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray, as_estimate
from denoisebench.api.traits import Traits


def slice_by_slice(denoise: Callable[..., Any]) -> Callable[..., FloatArray]:
    """Turn a bound denoiser of gray images into one of volumes."""

    def denoise_volume(y: FloatArray, sigma: float) -> FloatArray:
        estimate = np.empty_like(y)
        for at, image in enumerate(y):
            estimate[at] = as_estimate(denoise(image, sigma), image.shape)
        return estimate

    return denoise_volume


def sliced_traits(traits: Traits) -> Traits:
    """What a denoiser accepts once `by_slice` is set."""
    takes_slices = "gray" in traits.accepts and "volume" not in traits.accepts
    return replace(traits, accepts=(*traits.accepts, "volume")) if takes_slices else traits
