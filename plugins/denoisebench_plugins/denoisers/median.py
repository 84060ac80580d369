"""The median filter, by SciPy."""

import numpy as np
from scipy.ndimage import median_filter

from denoisebench import LAYOUTS, FloatArray, InputError, component, spatial_axes
from denoisebench_plugins.support.windows import OddSide

_MOST_NEIGHBOURS = 2500


@component(accepts=LAYOUTS, tune={"window": [3, 5, 7, 9, 13]})
def median(y: FloatArray, sigma: float, *, window: OddSide = 3) -> FloatArray:
    """Replace each sample by the median of its neighbourhood. The ends are mirrored.

    Args:
        window: The neighbourhood's side, an odd number of samples.
    """
    axes = spatial_axes(y.shape)
    if len(axes) > 1 and window ** len(axes) > _MOST_NEIGHBOURS:
        raise InputError(f"a window of {window} is past the limit of {_MOST_NEIGHBOURS:,} samples")
    sides = [min(window, (y.shape[axis] - 1) | 1) for axis in axes]
    return np.asarray(median_filter(y, sides, axes=axes)) if sigma else y
