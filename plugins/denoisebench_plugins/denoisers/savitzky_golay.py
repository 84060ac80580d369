"""The Savitzky-Golay filter, by SciPy."""

from typing import Annotated

from pydantic import Field

from denoisebench import LAYOUTS, FloatArray, component, spatial_axes
from denoisebench_plugins.support.windows import OddSide


@component(
    accepts=LAYOUTS,
    tune={"window": [5, 7, 11, 15, 21, 31, 51, 75, 101, 151, 251]},
    citation="A. Savitzky and M. J. E. Golay, “Smoothing and differentiation of data by simplified "
    "least squares procedures”, Analytical Chemistry 36(8), 1964.",
)
def savitzky_golay(
    y: FloatArray,
    sigma: float,
    *,
    window: OddSide = 11,
    degree: Annotated[int, Field(ge=0, le=5)] = 3,
) -> FloatArray:
    """Fit a polynomial around each sample, and take its value there; along each axis in turn.

    Args:
        window: The odd number of samples in each fit. It shrinks to fit a shorter axis.
        degree: The polynomial's degree.
    """
    from scipy.signal import savgol_filter

    for axis in spatial_axes(y.shape) if sigma else ():
        length = min(window, (y.shape[axis] - 1) | 1)
        if length > degree + 1:
            # Rounding in the filter's weights would otherwise scale a large offset.
            level = y.mean()
            y = savgol_filter(y - level, length, degree, axis=axis) + level
    return y
