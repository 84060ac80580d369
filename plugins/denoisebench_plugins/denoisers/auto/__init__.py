"""Choosing a denoiser from the noisy data alone."""

from denoisebench import LAYOUTS, FloatArray, NoiseModel, component
from denoisebench_plugins.denoisers.auto.choice import choose


@component(accepts=LAYOUTS)
def auto(y: FloatArray, sigma: float, *, noise: NoiseModel | None = None) -> FloatArray:
    """Try a few denoisers on part of the data, and use the one of least estimated risk.

    Leaving the data alone is among them. It is what `denoisebench denoise` does by default.
    """
    noise = noise or NoiseModel(sigma)
    return choose(y, noise).candidate(y, noise)
