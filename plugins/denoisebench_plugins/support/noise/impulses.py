"""Find impulses, and fill them in from the samples around them."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, uniform_filter

from denoisebench import FloatArray, is_colour

_NEIGHBOURHOOD = 25
"""How many samples tell a saturated region from impulses."""
_WIDTHS = (0.5, 1.0, 2.0, 4.0, 8.0)
_LEAST_WEIGHT = 0.02


def fill_impulses(
    y: FloatArray, share: float, ends: tuple[float, float] | None = None
) -> FloatArray:
    """Replace each impulse with a weighted mean of the nearest samples that are not impulses.

    Args:
        y: A signal, an image or a volume.
        share: The chance that a sample was replaced by an impulse.
        ends: The values of impulses, which may be equal. By default, the ends of the data's range.
    """
    filled = y.copy()
    values = np.unique(ends) if ends else _ends(y, share)
    for channel in np.moveaxis(filled, 2, 0) if is_colour(y.shape) else [filled]:
        missing = np.zeros(channel.shape, bool)
        for end in values:
            missing |= _scattered(channel == end, share / len(values))
        _interpolate(channel, missing)
    return filled


def _ends(y: FloatArray, share: float) -> FloatArray:
    """The least and the greatest common value. Other noise can carry rare ones beyond them."""
    values, counts = np.unique(y, return_counts=True)
    common = values[counts >= max(share / 8 * y.size, 2)]
    return np.unique((common if len(common) else values)[[0, -1]])


def _scattered(marked: NDArray[np.bool_], chance: float) -> NDArray[np.bool_]:
    """The marks that are no denser than impulses are. The others belong to the clean data."""
    most = max(0.4, chance + 5 * (chance * (1 - chance) / _NEIGHBOURHOOD) ** 0.5)
    side = round(_NEIGHBOURHOOD ** (1 / marked.ndim))
    return marked & (uniform_filter(marked.astype(np.float32), side, mode="constant") < most)


def _interpolate(values: FloatArray, missing: NDArray[np.bool_]) -> None:
    """Fill in place, with the narrowest Gaussian that reaches known samples."""
    known, sums = (~missing).astype(np.float32), np.where(missing, 0, values)
    for width in _WIDTHS:
        if not missing.any():
            return
        weights = gaussian_filter(known, width)
        reached = missing & (weights > _LEAST_WEIGHT)
        values[reached] = gaussian_filter(sums, width)[reached] / weights[reached]
        missing = missing & ~reached
    values[missing] = values.mean()
