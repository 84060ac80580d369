"""Non-local means, by scikit-image."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from denoisebench import FloatArray, Range, component
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles


@component(
    accepts=["gray", "colour"],
    tune={"h": Range(0.2, 2)},
    citation="A. Buades, B. Coll and J.-M. Morel, “A non-local algorithm for image denoising”, "
    "CVPR, 2005.",
)
def nl_means(
    y: FloatArray,
    sigma: float,
    *,
    h: PositiveFloat = 0.65,
    patch_size: Annotated[int, Field(ge=3, le=31)] = 5,
    patch_distance: Annotated[int, Field(ge=1, le=31)] = 6,
) -> FloatArray:
    """Average each pixel with those nearby whose surroundings look alike.

    Args:
        h: How fast the weights fall as patches differ, in units of σ. More is smoother.
        patch_size: The side of the patches to compare. An even number is raised by one.
        patch_distance: How far to look along each axis, in pixels.
    """
    from skimage.restoration import denoise_nl_means

    def denoise(noisy: Planes) -> Planes:
        image = noisy.transpose(1, 2, 0)
        estimate = denoise_nl_means(image, patch_size, patch_distance, h, sigma=1, channel_axis=-1)
        # scikit-image drops every axis of length 1.
        return np.reshape(estimate, image.shape).transpose(2, 0, 1)

    return denoise_by_tiles(denoise, y, sigma, halo=patch_distance + patch_size // 2 + 1)
