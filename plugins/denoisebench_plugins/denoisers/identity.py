"""The denoiser that does nothing."""

from denoisebench import LAYOUTS, FloatArray, component


@component(accepts=LAYOUTS)
def identity(y: FloatArray, sigma: float) -> FloatArray:
    """Return the noisy input: the score that any denoiser should beat."""
    return y
