"""The Gaussian blur, by SciPy."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.ndimage import gaussian_filter

from denoisebench import LAYOUTS, FloatArray, Range, component, spatial_axes


@component(accepts=LAYOUTS, tune={"width": Range(0.3, 30)})
def gaussian_blur(
    y: FloatArray, sigma: float, *, width: Annotated[float, Field(ge=0, le=10_000)] = 1.0
) -> FloatArray:
    """Average each sample with its neighbours, under a Gaussian bell. The ends are mirrored.

    Args:
        width: The bell's standard deviation, in samples.
    """
    return np.asarray(gaussian_filter(y, width, axes=spatial_axes(y.shape))) if sigma else y
