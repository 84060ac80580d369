"""The structural similarity index."""

import math
from statistics import fmean

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from denoisebench import FloatArray, Skip, component, spatial_axes

SIDE = 11
_WEIGHTS = np.exp(-0.5 * ((np.arange(SIDE) - SIDE // 2) / 1.5) ** 2)
_WEIGHTS /= _WEIGHTS.sum()
_STRIP_PIXELS = 12_000  # small enough that a strip's temporaries stay in the processor's cache


@component(
    accepts=["gray", "colour", "volume"],
    citation="Wang, Bovik, Sheikh and Simoncelli, “Image quality assessment: from error "
    "visibility to structural similarity”, IEEE Transactions on Image Processing, 2004",
)
def ssim(clean: FloatArray, estimate: FloatArray, *, data_range: tuple[float, float]) -> float:
    """Structural similarity, with the settings of the original paper.

    The window is an 11×11 Gaussian of width 1.5, covariances are population ones, and K1 and K2
    are 0.01 and 0.03. The mean is over the windows that lie inside the image, and over channels.
    In a volume the window is 11×11×11.
    """
    sides = clean.shape[: len(spatial_axes(clean.shape))]
    require_sides("SSIM", sides, SIDE)
    peak = data_range[1] - data_range[0]
    channels = (np.moveaxis(image.reshape(*sides, -1), -1, 0) for image in (clean, estimate))
    return fmean(mean_similarity(x, y, peak) for x, y in zip(*channels, strict=True))


def require_sides(metric: str, sides: tuple[int, ...], least: int) -> None:
    """Skip an image or a volume that is too small for a metric's window."""
    if min(sides) < least:
        needed, found = "×".join(str(least) for _ in sides), "×".join(map(str, sides))
        raise Skip(f"{metric} needs at least {needed} pixels, not {found}")


def mean_similarity(
    x: FloatArray, y: FloatArray, peak: float = 1.0, *, luminance: bool = True
) -> float:
    """The SSIM of one channel or, without `luminance`, its factor for contrast and structure."""
    rows = max(_STRIP_PIXELS // math.prod(x.shape[1:]), SIDE)
    total, windows = 0.0, 0
    for top in range(0, len(x) - SIDE + 1, rows):
        strip = slice(top, top + rows + SIDE - 1)
        similarity = _similarity_map(x[strip] / peak, y[strip] / peak, luminance)
        total += float(similarity.sum())
        windows += similarity.size
    return total / windows


def _similarity_map(x: FloatArray, y: FloatArray, luminance: bool) -> FloatArray:
    mean_x, mean_y = _blur(x), _blur(y)
    product, squares = mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    covariance = _blur(x * y) - product
    variances = _blur(x * x + y * y) - squares  # only their sum is needed, which saves a filter
    c1, c2 = 0.01**2, 0.03**2
    similarity = (2 * covariance + c2) / (variances + c2)
    if luminance:
        similarity *= (2 * product + c1) / (squares + c1)
    return similarity[..., SIDE // 2 : -(SIDE // 2)]


def _blur(image: FloatArray) -> FloatArray:
    """Weighted local means. Rows run into each other, so 5 columns on each side are invalid."""
    for axis in range(image.ndim - 1):
        image = sliding_window_view(image, SIDE, axis=axis) @ _WEIGHTS
    return np.correlate(image.ravel(), _WEIGHTS, "same").reshape(image.shape)
