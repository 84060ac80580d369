"""The multiscale structural similarity index."""

import numpy as np

from denoisebench import FloatArray, component
from denoisebench_plugins.metrics.ssim import SIDE, mean_similarity, require_sides

_EXPONENTS = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333)
"""From the finest scale to the coarsest."""
_LEAST_SIDE = (SIDE - 1) * 2 ** (len(_EXPONENTS) - 1) + 1


@component(
    accepts=["gray", "colour"],
    citation="Wang, Simoncelli and Bovik, “Multiscale structural similarity for image quality "
    "assessment”, Asilomar Conference on Signals, Systems and Computers, 2003",
)
def ms_ssim(clean: FloatArray, estimate: FloatArray) -> float:
    """Structural similarity at five scales, with the window of `ssim` and the paper's exponents.

    Only the coarsest scale compares luminance. A negative similarity counts as 0. The channels of a
    colour image are scored apart, and averaged.
    """
    require_sides("MS-SSIM", clean.shape[:2], _LEAST_SIDE)
    channels = (np.moveaxis(image, 2, 0) for image in np.atleast_3d(clean, estimate))
    return float(np.mean(list(map(_of_channel, *channels))))


def _of_channel(x: FloatArray, y: FloatArray) -> float:
    score = 1.0
    for exponent in _EXPONENTS[:-1]:
        score *= max(mean_similarity(x, y, luminance=False), 0) ** exponent
        x, y = _halved(x), _halved(y)
    return float(score * max(mean_similarity(x, y), 0) ** _EXPONENTS[-1])


def _halved(plane: FloatArray) -> FloatArray:
    """Means of 2×2 pixels. An odd side repeats its last row or column."""
    even = np.pad(plane, [(0, length % 2) for length in plane.shape], mode="edge")
    return (even[::2, ::2] + even[1::2, ::2] + even[::2, 1::2] + even[1::2, 1::2]) / 4
