"""The part of a case that the report shows."""

import math

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.evaluation.sample import Item
from denoisebench.execute.tasks import Window

_SHOWN_SAMPLES, _SHOWN_SIDE = 200, 96
_WHOLE_SIDE = 768


def preview_of(
    item: Item, noisy: FloatArray, estimate: FloatArray, window: Window | None
) -> tuple[FloatArray, dict[str, int] | None]:
    """A stack of the clean data, or NaN, the noisy data and the estimate; and where it lies."""
    arrays, box = [item.values, noisy, estimate], None
    if item.layout == "signal":
        stretch = _busiest_stretch(item.values)
        parts = [each[stretch] for each in arrays]
        box = {"left": stretch.start, "top": 0, "width": len(parts[0]), "height": 1}
    elif item.layout == "volume":
        parts = list(map(_four_slices, arrays))
    else:
        rows, columns = window or _busiest_square(item.values)
        parts = [each[rows, columns] for each in arrays]
        height, width = parts[0].shape[:2]
        box = {"left": columns.start, "top": rows.start, "width": width, "height": height}
    stack = np.stack(parts)
    if item.clean is None:
        stack[0] = np.nan
    return stack, box


def _busiest_stretch(signal: FloatArray) -> slice:
    starts = np.linspace(0, max(len(signal) - _SHOWN_SAMPLES, 0), 200).astype(int).tolist()
    stretches = (slice(start, start + _SHOWN_SAMPLES) for start in dict.fromkeys(starts))
    return max(stretches, key=lambda stretch: float(signal[stretch].std()))


def _busiest_square(image: FloatArray) -> Window:
    height, width = (min(length, _SHOWN_SIDE) for length in image.shape[:2])
    windows = (
        (slice(top, top + height), slice(left, left + width))
        for top in np.linspace(0, image.shape[0] - height, 7).astype(int).tolist()
        for left in np.linspace(0, image.shape[1] - width, 7).astype(int).tolist()
    )
    return max(windows, key=lambda window: np.abs(np.diff(image[window], axis=1)).sum())


def _four_slices(volume: FloatArray) -> FloatArray:
    """The middles of four evenly spaced slices, set two by two in one image."""
    side = _SHOWN_SIDE // 2
    top, left = (max(length - side, 0) // 2 for length in volume.shape[1:])
    slices = volume[len(volume) * np.arange(1, 5) // 5, top : top + side, left : left + side]
    return np.block([[*slices[:2]], [*slices[2:]]])


def reduced(image: FloatArray) -> FloatArray:
    """The means of square blocks, just large enough that the image then fits a figure."""
    side = math.ceil(max(image.shape[:2]) / _WHOLE_SIDE)
    for axis in (0, 1):
        starts = np.arange(0, image.shape[axis], side)
        sizes = np.diff(starts, append=image.shape[axis]).reshape(
            -1, *[1] * (image.ndim - axis - 1)
        )
        image = np.add.reduceat(image, starts, axis) / sizes
    return image.astype(np.float16).astype(float)  # The run folder keeps no more than that.
