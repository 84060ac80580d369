"""Let a denoiser of Gaussian noise remove noise that depends on the signal."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter

from denoisebench.api.arrays import FloatArray
from denoisebench.api.layouts import spatial_axes
from denoisebench.noise.anscombe import expected_transform, stabilising_transform
from denoisebench.noise.binning import bin_means, unbin
from denoisebench.noise.model import NoiseModel

Denoise = Callable[[FloatArray, NoiseModel], FloatArray]

_FEW_COUNTS = 4.0
"""With fewer in a sample, transformed counts are too far from Gaussian, and are binned."""
_ENOUGH_COUNTS = 12.0
"""With more, a second pass gains under 0.1 dB."""
_WIDEST_BIN = 8
_FEWEST_BINS = 16
_TABLE = np.linspace(0, 1, 257)


def stabilised(denoise: Denoise, y: FloatArray, noise: NoiseModel) -> FloatArray:
    """Transform `y` so that its noise has one variance, denoise it, and transform it back.

    The transform is the generalised Anscombe transform for photon noise, and the integral of
    1 / deviation for a `curve`. Its inverse is the exact unbiased one. Noise that does not depend
    on the signal needs neither, and gives `denoise(y, noise)`.

    Below 12 counts there are two to four passes, after Azzari and Foi, “Variance stabilization for
    noisy+estimate combination in iterative Poisson denoising” (2016). Each after the first sees the
    last estimate with a share of the noise put back. Below 4 counts the early passes see the means
    of bins of samples, so their arrays are smaller.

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
    estimate = y
    for width, share in _passes(y, noise):
        if share < 1:
            estimate = share * y + (1 - share) * np.maximum(estimate, 0)
        if width == 1:
            estimate = _denoise_once(denoise, estimate, noise, share)
        else:
            means = bin_means(estimate, width)
            means = _denoise_once(denoise, means, _binned(noise, y, width), share)
            estimate = unbin(means, width, y.shape)
    return estimate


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
    negative = [low] if _is_negative(y, noise) else []
    return np.asarray(np.r_[negative, max(high, noise.photon) * _TABLE**3])


def _extent(y: FloatArray, noise: NoiseModel, possible: FloatArray) -> FloatArray:
    """Roughly, the least and the greatest clean value."""
    smooth = uniform_filter(y, 5, axes=spatial_axes(y.shape))
    ends = np.array([y.min(), y.max()])
    # Smoothing flattens a lone spike, which stands out from the noise all the same.
    low, high = ends + np.array([4, -4]) * np.sqrt(noise.variance_at(ends))
    extent = min(low, smooth.min()), max(high, smooth.max())
    return np.asarray(np.clip(extent, possible[0], possible[-1]))


def _passes(y: FloatArray, noise: NoiseModel) -> list[tuple[int, float]]:
    """For each pass, the width of its bins and the share of the noise that it sees."""
    counts = _typical_count(y, noise)
    axes = spatial_axes(y.shape)
    wanted = math.ceil(min((_FEW_COUNTS / counts) ** (1 / len(axes)), _WIDEST_BIN))
    widths = [min(wanted, *(y.shape[axis] // _FEWEST_BINS for axis in axes))]
    while widths[-1] > 1:
        widths.append(math.ceil(widths[-1] / 2))
    if len(widths) > 1:
        # The less noise goes back, the more counts a bin seems to hold: as many in every pass.
        return [(width, width / widths[0]) for width in widths]
    return [(1, 1.0), (1, 0.5)] if counts < _ENOUGH_COUNTS else [(1, 1.0)]


def _typical_count(y: FloatArray, noise: NoiseModel) -> float:
    """The photons in a sample, or infinity if the samples are not independent counts."""
    mean = float(y.mean())
    are_counts = noise.curve is None and mean > 0 and not _is_negative(y, noise)
    if not are_counts or noise.correlation is not None:
        return math.inf
    # Weighted by brightness, so that a few bright stars on a black sky are not binned away.
    power = float(np.vdot(y, y)) / y.size - noise.photon * mean - noise.read_noise**2
    return max(power / mean, mean) / noise.photon


def _is_negative(y: FloatArray, noise: NoiseModel) -> bool:
    """Whether the data go further below zero than read noise explains, as no rate can."""
    return bool(y.min() < -6 * noise.read_noise)


def _binned(noise: NoiseModel, y: FloatArray, width: int) -> NoiseModel:
    """The noise in the means of bins."""
    samples = width ** len(spatial_axes(y.shape))
    return replace(
        noise,
        sigma=noise.sigma / samples**0.5,
        photon=noise.photon / samples,
        read_noise=noise.read_noise / samples**0.5,
    )
