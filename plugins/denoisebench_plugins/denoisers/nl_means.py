"""Non-local means, by scikit-image."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from denoisebench import FloatArray, Range, component, spatial_axes
from denoisebench_plugins.support.imaging.colour import Planes
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles
from denoisebench_plugins.support.windows import filter_in_blocks


@component(
    accepts=["gray", "colour", "volume"],
    tune={"h": Range(0.2, 2)},
    citation="A. Buades, B. Coll and J.-M. Morel, “A non-local algorithm for image denoising”, "
    "CVPR, 2005.",
)
def nl_means(
    y: FloatArray,
    sigma: float,
    *,
    h: PositiveFloat = 0.65,
    patch_size: Annotated[int, Field(ge=3, le=31)] | None = None,
    patch_distance: Annotated[int, Field(ge=1, le=31)] | None = None,
) -> FloatArray:
    """Average each pixel with those nearby whose surroundings look alike.

    Args:
        h: How fast the weights fall as patches differ, in units of σ. More is smoother.
        patch_size: The side of the patches to compare. An even number is raised by one. By
            default 5, or 3 in a volume.
        patch_distance: How far to look along each axis, in pixels. By default 6, or 3 in a volume.
    """
    from skimage.restoration import denoise_nl_means

    is_volume = len(spatial_axes(y.shape)) == 3
    size = patch_size or (3 if is_volume else 5)
    distance = patch_distance or (3 if is_volume else 6)
    halo = distance + size // 2 + 1

    def denoise_block(block: FloatArray) -> FloatArray:
        return np.reshape(denoise_nl_means(block, size, distance, h, sigma=1), block.shape)

    def denoise(noisy: Planes) -> Planes:
        image = noisy.transpose(1, 2, 0)
        estimate = denoise_nl_means(image, size, distance, h, sigma=1, channel_axis=-1)
        # scikit-image drops every axis of length 1.
        return np.reshape(estimate, image.shape).transpose(2, 0, 1)

    if not is_volume:
        return denoise_by_tiles(denoise, y, sigma, halo=halo)
    if sigma <= 1e-12 * np.ptp(y):
        return y
    centre = float(y.mean())
    return centre + sigma * filter_in_blocks(
        denoise_block, (y - centre) / sigma, reach=halo, multiple=1
    )
