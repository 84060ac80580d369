"""The peak signal-to-noise ratio."""

from denoisebench import LAYOUTS, FloatArray, Risk, component
from denoisebench_plugins.metrics.mse import decibels, mse


@component(accepts=LAYOUTS, unit="dB")
def psnr(
    clean: FloatArray,
    estimate: FloatArray,
    *,
    data_range: tuple[float, float],
    risk: Risk | None = None,
) -> float:
    """Peak signal-to-noise ratio: 10 log10(peak² / MSE), over all samples and channels.

    The peak is the width of the range that the source declares, never a guess from the values.
    A perfect estimate scores infinity. With no clean data, the MSE is estimated.
    """
    low, high = data_range
    return decibels((high - low) ** 2, risk.positive_mse if risk else mse(clean, estimate))
