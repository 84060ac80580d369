"""Small random changes to noisy data, which show how much of its noise a denoiser lets through."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage
from scipy.fft import irfftn, next_fast_len, rfftn

from denoisebench.api.arrays import FloatArray
from denoisebench.api.layouts import spatial_axes
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey

_BLANK_SIDES = {1: 32, 2: 6, 3: 4}
"""By the number of axes: the side of the least region of one value that counts as a mask."""
_FEW_COUNTS = 20
"""Below this mean count, a probe takes photons away."""
_ENOUGH_PHOTONS = 500
"""How many such a probe should take, for its sum to be steady."""
_LARGEST = 0.3
"""The largest probe, as a share of the noise."""


class Perturbation(NamedTuple):
    """The mean of `weights` · (f(y + nudge) − f(y)) estimates that of noise · f(y)."""

    nudge: FloatArray
    weights: FloatArray


class NoiseField:
    """A noise model laid over some data: the variance at each sample, and draws of such noise."""

    def __init__(self, y: FloatArray, noise: NoiseModel, rng: np.random.Generator) -> None:
        self._y, self._noise, self._rng = y, noise, rng
        survey = Survey(y.ravel())
        levels = survey.levels
        self._step = levels.step * survey.unit
        if noise.photon:  # Linear in y, and so unbiased, where `variance_at` stops at zero.
            variance = noise.photon * y + noise.read_noise**2
        else:
            variance = noise.variance_at(y)
        variance[_is_blank(y)] = 0
        if len(levels.values) >= 8:  # With fewer, the ends are full without any clipping.
            variance[(y <= levels.floor * survey.unit) | (y >= levels.ceiling * survey.unit)] = 0
        self.power = max(float(variance.mean()), 0.0)
        self._deviation = np.sqrt(np.maximum(variance, 0, out=variance), out=variance)
        self._kernel = None if noise.correlation is None else _square_root(noise.correlation)
        is_counted = noise.photon > 2 * noise.read_noise and self._kernel is None
        self._has_few_counts = is_counted and 0 < y.mean() < _FEW_COUNTS * noise.photon
        self.size = self._probe_size()
        """A nudge's deviation, as a share of the noise's."""

    def draw(self) -> FloatArray:
        """Noise with the model's covariance. Signs serve as well as Gaussians, with less spread."""
        shape = self._y.shape
        if self._kernel is None:
            return self._deviation * self.signs(shape)
        axes = spatial_axes(shape)[-2:]
        # Padded, so that the convolution does not wrap around.
        sides = [next_fast_len(shape[axis] + self._kernel.shape[axis - axes[0]]) for axis in axes]
        response = rfftn(self._kernel, sides, range(len(axes)))
        white = rfftn(self.signs([*shape[: axes[0]], *sides, *shape[axes[-1] + 1 :]]), axes=axes)
        is_colour = self._kernel.ndim == 4
        spectrum = np.einsum("hwcd,hwd->hwc", response, white) if is_colour else response * white
        return np.asarray(self._deviation * irfftn(spectrum, sides, axes)[*map(slice, shape)])

    def probe(self) -> Perturbation:
        """A fresh probe, scaled so that a denoiser that does nothing gets exactly `power`."""
        if self._has_few_counts:
            nudge, weights = self._thinning()
        else:
            weights = self.draw()
            nudge = self.size * weights
            if self._step:  # A denoiser that rounds its input would not see less than a step.
                nudge = np.floor(nudge / self._step + self._rng.random(nudge.shape)) * self._step
        passed = float(np.mean(weights * nudge))
        return Perturbation(nudge, weights * (self.power / passed if passed > 0 else 0))

    def _thinning(self) -> Perturbation:
        """Take away a few photons: counts need a difference of one count, not a derivative."""
        photon, share = self._noise.photon, self.size**2
        counts = np.rint(np.maximum(self._y, 0) / photon).astype(int) * (self._deviation > 0)
        nudge = self.size * self._noise.read_noise * self.signs(counts.shape)
        nudge -= photon * self._rng.binomial(counts, share)
        return Perturbation(nudge, nudge + photon * share * counts)

    def _probe_size(self) -> float:
        """A large probe is biased, and a small one seldom meets a hard threshold's jumps."""
        size = 0.6 * self._y.size**-0.2
        if self._has_few_counts:
            size = max(size, (_ENOUGH_PHOTONS * self._noise.photon / self._y.sum()) ** 0.5)
        elif self.power:
            size = max(size, self._step / (4 * self.power**0.5))
        return float(min(size, _LARGEST))

    def signs(self, shape: Sequence[int]) -> FloatArray:
        """Independent draws of ±1."""
        return self._rng.integers(2, size=shape, dtype=np.int8) * 2.0 - 1


def _is_blank(y: FloatArray) -> np.ndarray:
    """Where a mask, padding or saturation has left a region of one value, and so no noise."""
    axes = spatial_axes(y.shape)
    side = _BLANK_SIDES[len(axes)]
    if np.count_nonzero(np.diff(y, axis=axes[-1]) == 0) < side:
        return np.zeros(y.shape, bool)
    greatest = ndimage.maximum_filter(y, side, axes=axes)
    is_flat = greatest == ndimage.minimum_filter(y, side, axes=axes)
    return np.asarray(ndimage.maximum_filter(is_flat, side, origin=-1, axes=axes))


def _square_root(correlation: FloatArray) -> FloatArray:
    """A kernel that gives white noise this correlation."""
    is_colour = correlation.ndim == 4
    matrices = correlation if is_colour else correlation[..., None, None]
    axes = tuple(range(matrices.ndim - 2))
    # The root reaches further than the correlation does.
    padded = np.pad(matrices, [(matrices.shape[axis] // 4,) * 2 for axis in axes] + [(0, 0)] * 2)
    powers, vectors = np.linalg.eigh(np.fft.fftn(np.fft.ifftshift(padded, axes), axes=axes))
    root = vectors * np.sqrt(np.maximum(powers, 0))[..., None, :] @ vectors.conj().mT
    kernel = np.fft.fftshift(np.fft.ifftn(root, axes=axes).real, axes)
    return np.asarray(kernel if is_colour else kernel[..., 0, 0])
