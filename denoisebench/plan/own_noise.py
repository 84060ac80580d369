"""Noticing that data which is given as clean has noise of its own."""

import numpy as np

from denoisebench.api.layouts import spatial_axes
from denoisebench.evaluation.sample import Item

ITEMS_TO_CHECK = 3

_SIDES = {1: 16_384, 2: 192, 3: 48}
_PLAIN_IN_IMAGE = 0.02
"""On the scale of 0 to 1. The grain of a clean photograph is under half of this."""
_PLAIN_IN_SIGNAL = 0.05
"""As a share of the signal's deviation."""


def plain_sigma(item: Item) -> float:
    """The σ of the noise in the middle of an item, or 0 if it is too faint to be sure of."""
    from denoisebench.noise.estimate import estimate_sigma

    shape = item.values.shape
    side = _SIDES[len(axes := spatial_axes(shape))]
    starts = [max(shape[axis] - side, 0) // 2 for axis in axes]
    middle = item.values[*(slice(start, start + side) for start in starts)]
    if middle.size < 200:
        return 0.0
    sigma = estimate_sigma(middle)
    limit = _PLAIN_IN_SIGNAL * np.std(middle) if item.layout == "signal" else _PLAIN_IN_IMAGE
    return sigma if sigma > limit else 0.0
