"""The median filter."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

from denoisebench import LAYOUTS, FloatArray, InputError, component, spatial_axes
from denoisebench_plugins.support.spans import tiles_of
from denoisebench_plugins.support.windows import OddSide

_MOST_NEIGHBOURS = 2500
_FEW = 9
"""Up to this many neighbours, comparing whole arrays is faster than sorting each neighbourhood."""
_BATCH = 2**17
"""About how many numbers are sorted at a time, so that they stay in the CPU's cache."""


@component(accepts=LAYOUTS, tune={"window": [3, 5, 7, 9, 13]})
def median(y: FloatArray, sigma: float, *, window: OddSide = 3) -> FloatArray:
    """Replace each sample by the median of its neighbourhood. The ends are mirrored.

    Args:
        window: The neighbourhood's side, an odd number of samples.
    """
    axes = spatial_axes(y.shape)
    if len(axes) > 1 and window ** len(axes) > _MOST_NEIGHBOURS:
        raise InputError(f"a window of {window} is past the limit of {_MOST_NEIGHBOURS:,} samples")
    if not sigma:
        return y
    sides = [min(window, (size - 1) | 1) for size in y.shape[: len(axes)]]
    if y.ndim == 1:
        return np.asarray(median_filter(y, sides))  # On signals, SciPy keeps a running median.
    margins = [(side // 2, side // 2) for side in sides] + [(0, 0)] * (y.ndim - len(axes))
    windows = sliding_window_view(np.pad(y, margins, mode="symmetric"), sides, axes)
    estimate, count = np.empty(y.shape), math.prod(sides)
    for tile in tiles_of(y.shape[: len(axes)], int((_BATCH / count) ** (1 / len(axes))), halo=0):
        part = tuple(span.write for span in tile)
        if count <= _FEW:
            estimate[part] = _middle([windows[part][..., *at] for at in np.ndindex(*sides)])
        else:
            ordered = np.sort(windows[part].reshape(*estimate[part].shape, count))
            estimate[part] = ordered[..., count // 2]
    return estimate


def _middle(arrays: list[FloatArray]) -> FloatArray:
    """The median at each position, by as much of a bubble sort as it takes."""
    middle = len(arrays) // 2
    for end in range(len(arrays) - 1, middle - 1, -1):
        for i in range(end):
            first, second = arrays[i : i + 2]
            arrays[i : i + 2] = np.minimum(first, second), np.maximum(first, second)
    return arrays[middle]
