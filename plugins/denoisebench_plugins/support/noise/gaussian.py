"""Reduce any noise model to what a denoiser can handle: stationary Gaussian noise."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from denoisebench import FloatArray, NoiseModel
from denoisebench_plugins.support.imaging.covariance import Covariance, covariance_of
from denoisebench_plugins.support.noise.counts import is_worth_stabilising, return_excess

GaussianDenoiser: TypeAlias = Callable[[FloatArray, float, Covariance | None], FloatArray]
"""Takes the noisy data, σ, and the noise's covariance, which is None if it is white."""


def as_gaussian(
    denoise: GaussianDenoiser, y: FloatArray, sigma: float, noise: NoiseModel | None
) -> FloatArray:
    """Fill in any impulses, stabilise the variance, and leave the rest to `denoise`."""
    if noise is None or noise.is_white_gaussian:
        return denoise(y, sigma, None)
    # White noise does not wait for these imports.
    from denoisebench import stabilised
    from denoisebench_plugins.support.noise.camera import allow_for_camera
    from denoisebench_plugins.support.noise.impulses import fill_impulses

    if noise.impulses:
        y = fill_impulses(y, noise.impulses, noise.ends)
        noise = replace(noise, sigma=noise.read_noise, impulses=0.0)
        if noise.depends_on_signal:
            noise = replace(noise, sigma=float(noise.variance_at(y).mean()) ** 0.5)

    def denoise_gaussian(z: FloatArray, model: NoiseModel) -> FloatArray:
        covariance = covariance_of(model, z.shape)
        if covariance is not None and model.origin == "estimated":
            covariance = allow_for_camera(z, model.sigma, covariance)
        return denoise(z, model.sigma, covariance)

    if not noise.photon or noise.correlation is not None:
        return stabilised(denoise_gaussian, y, noise)
    if not is_worth_stabilising(y, noise):
        return denoise(y, noise.sigma, None)
    return return_excess(stabilised(denoise_gaussian, y, noise), y, noise.sigma)
