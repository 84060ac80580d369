"""Small images, and the slow way to do what several image kernels do."""

import numpy as np
from scipy.signal import fftconvolve

from denoisebench_plugins.sources.samples import samples

KAISER = np.outer(np.kaiser(8, 2), np.kaiser(8, 2))

SKEWED = np.array([[4.0, 2, 1, 0], [-1, 3, 2, 1]]) / 6
"""A kernel of unit norm and no symmetry, so that a swapped or mirrored axis shows."""


def photograph(name, *, colour=False):
    return samples(items=[name], colour=colour).load(name)


def with_noise(clean, sigma, seed=0):
    return clean + sigma * np.random.default_rng(seed).standard_normal(clean.shape)


def psnr(clean, estimate):
    return -10 * np.log10(np.mean((clean - np.clip(estimate, 0, 1)) ** 2))


def noisy_plane(height, width, seed=0):
    """A detailed part of a photograph, in units of its noise."""
    clean = 20 * photograph("camera")[120 : 120 + height, 220 : 220 + width] - 10
    return with_noise(clean, 1, seed).astype(np.float32)


def average_blocks(shape, estimates):
    """Average `(row, column, block, weight)` tuples under the Kaiser window."""
    total, weights = np.zeros((2, *shape))
    for row, column, block, weight in estimates:
        total[row : row + 8, column : column + 8] += weight * KAISER * block
        weights[row : row + 8, column : column + 8] += weight * KAISER
    return total / weights


def coefficient_variances(taps, transform, places=((0, 0),), across=((1.0,),)):
    """The variances in a group's spectrum, for unit white noise convolved with `taps`.

    Each is the squared norm of its basis function, drawn out in full and filtered.
    """
    functions = np.zeros((len(places), 8, 8, *(np.max(places, axis=0) + 8)))
    for function, (row, column) in zip(functions, places, strict=True):
        function[..., row : row + 8, column : column + 8] = np.einsum(
            "ui,vj->uvij", transform, transform
        )
    filtered = fftconvolve(
        np.tensordot(across, functions, 1), np.flip(taps)[None, None, None], axes=(3, 4)
    )
    return np.maximum(np.sum(filtered**2, axis=(3, 4)), 1e-4)
