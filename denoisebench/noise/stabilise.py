"""Let a denoiser of Gaussian noise remove noise that depends on the signal."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.anscombe import expected_transform, stabilising_transform
from denoisebench.noise.binning import bin_means, spatial_axes, unbin
from denoisebench.noise.model import NoiseModel

Denoise = Callable[[FloatArray, NoiseModel], FloatArray]

_ENOUGH_COUNTS = 6.0
"""With fewer in a sample, transformed counts are too far from Gaussian."""
_WIDEST_BIN = 8
_FEWEST_BINS = 16
_TABLE = np.linspace(0, 1, 257)


def stabilised(denoise: Denoise, y: FloatArray, noise: NoiseModel) -> FloatArray:
    """Transform `y` so that its noise has one variance, denoise it, and transform it back.

    The transform is the generalised Anscombe transform for photon noise, and the integral of
    1 / deviation for a `curve`. Its inverse is the exact unbiased one. Noise that does not depend
    on the signal needs neither, and gives `denoise(y, noise)`.

    At the lowest counts there are up to four passes, after Azzari and Foi, “Variance stabilization
    for noisy+estimate combination in iterative Poisson denoising” (2016). The first sees the means
    of bins of samples, so its array is smaller. Each later one has smaller bins, and sees the last
    estimate with a share of the noise put back.

    Args:
        denoise: Called as `denoise(z, model)`, where `model` describes the noise in `z`: it keeps
            the correlation, and does not depend on the signal. The darkest and brightest parts of
            the data keep their values, so an image on the scale of 0 to 1 stays on it.
        y: The noisy signal or image.
        noise: What is known of its noise.
    """
    if not noise.depends_on_signal:
        return denoise(y, noise)
    if noise.sigma == 0 or y.min() == y.max():
        return y.copy()
    width = widest = _bin_width(y, noise)
    if widest == 1:
        return _denoise_once(denoise, y, noise)
    estimate = y
    while True:
        # The less noise goes back, the more counts a bin seems to hold: as many in every pass.
        share = width / widest
        means = bin_means(estimate + share * (y - estimate), width)
        estimate = _denoise_once(denoise, means, _binned(noise, y, width), share)
        if width == 1:
            return estimate
        estimate = np.maximum(unbin(estimate, width, y.shape), 0)
        width = math.ceil(width / 2)


def _denoise_once(
    denoise: Denoise, y: FloatArray, noise: NoiseModel, share: float = 1.0
) -> FloatArray:
    """One pass, on data that holds a `share` of the noise that the model describes."""
    transform = stabilising_transform(noise, share)
    clean = _possible_values(y, noise)
    expected = np.maximum.accumulate(expected_transform(transform, clean, noise, share))
    low, high = _extent(y, noise, clean)
    bottom, top = np.interp([low, high], clean, expected)
    if top <= bottom:  # Nothing but noise, at one end of the possible values.
        return np.full(y.shape, low)
    scale = (high - low) / (top - bottom)
    offset = low - scale * bottom
    z = transform(y)
    z *= scale
    z += offset
    gaussian = replace(noise, sigma=float(share * scale), photon=0.0, read_noise=0.0, curve=None)
    z = denoise(z, gaussian)
    return np.asarray(np.interp(z, scale * expected + offset, clean))


def _possible_values(y: FloatArray, noise: NoiseModel) -> FloatArray:
    """The clean values at which to tabulate the inverse: closest where the transform bends."""
    low, high = y.min(), y.max()
    if noise.curve is not None:
        return np.asarray(low + (high - low) * np.linspace(0, 1, 1025))
    # A rate is not negative, unless the data go further below zero than read noise explains.
    negative = [low] if low < -6 * noise.read_noise else []
    return np.asarray(np.r_[negative, max(high, noise.photon) * _TABLE**3])


def _extent(y: FloatArray, noise: NoiseModel, possible: FloatArray) -> FloatArray:
    """Roughly, the least and the greatest clean value."""
    smooth = uniform_filter(y, 5, axes=spatial_axes(y.shape))
    ends = np.array([y.min(), y.max()])
    # Smoothing flattens a lone spike, which stands out from the noise all the same.
    low, high = ends + np.array([4, -4]) * np.sqrt(noise.variance_at(ends))
    extent = min(low, smooth.min()), max(high, smooth.max())
    return np.asarray(np.clip(extent, possible[0], possible[-1]))


def _bin_width(y: FloatArray, noise: NoiseModel) -> int:
    """How many samples along each axis it takes to gather enough counts."""
    independent_counts = noise.curve is None and noise.correlation is None
    mean = float(y.mean())
    if not independent_counts or mean <= 0 or y.min() < -6 * noise.read_noise:
        return 1
    # Weighted by brightness, so that a few bright stars on a black sky are not binned away.
    power = float(np.vdot(y, y)) / y.size - noise.photon * mean - noise.read_noise**2
    counts = max(power / mean, mean) / noise.photon
    axes = spatial_axes(y.shape)
    wanted = math.ceil(min((_ENOUGH_COUNTS / counts) ** (1 / len(axes)), _WIDEST_BIN))
    return max(1, min(wanted, *(y.shape[axis] // _FEWEST_BINS for axis in axes)))


def _binned(noise: NoiseModel, y: FloatArray, width: int) -> NoiseModel:
    """The noise in the means of bins."""
    samples = width ** len(spatial_axes(y.shape))
    return replace(
        noise,
        sigma=noise.sigma / samples**0.5,
        photon=noise.photon / samples,
        read_noise=noise.read_noise / samples**0.5,
    )
