"""Images as stacks of decorrelated planes."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench import OPPONENT, FloatArray

Plane: TypeAlias = NDArray[np.float32]
"""One channel, of shape `(height, width)`."""
Planes: TypeAlias = NDArray[np.float32]
"""Of shape `(channels, height, width)`: luminance, then the two chrominances if there are any."""

LUMA = np.array([0.299, 0.587, 0.114])
"""The weights of red, green and blue in gray, by BT.601."""


def to_planes(image: FloatArray) -> Planes:
    """Split a gray image into one plane, or an RGB image into three."""
    planes = image[np.newaxis] if image.ndim == 2 else np.einsum("pc,hwc->phw", OPPONENT, image)
    return np.ascontiguousarray(planes, dtype=np.float32)


def from_planes(planes: Planes) -> FloatArray:
    """Undo `to_planes`."""
    exact = planes.astype(np.float64)
    image: FloatArray = exact[0] if len(planes) == 1 else np.einsum("pc,phw->hwc", OPPONENT, exact)
    return image
