"""Keep a network from spoiling an image whose noise is fainter than the network's own errors."""

from collections.abc import Callable

import numpy as np

from denoisebench import FloatArray

_FAINT = 14.5 / 255
"""The papers' tables start at 15 gray levels."""
_VERY_FAINT = 4.5 / 255
"""From 5 gray levels, a network has been seen to do harm only by removing more than the noise."""
_NUDGE = 0.3
"""In units of σ."""


def without_harm(
    denoise: Callable[[FloatArray, float], FloatArray], y: FloatArray, sigma: float
) -> FloatArray:
    """`denoise(y, sigma)`, unless that is worse than `y`: then the best point between the two.

    By Stein's lemma, taking the share a of what the network removes, r, changes the squared error
    by `a² ‖r‖² − 2a σ² div r`. A second call, on a random probe, measures the divergence.
    """
    estimate = denoise(y, sigma)
    if sigma > _FAINT:
        return estimate
    removed = y - estimate
    energy = np.sum(removed**2)
    if sigma > _VERY_FAINT and energy < y.size * sigma**2:
        return estimate
    probe = sigma * np.random.default_rng(0).choice([-1.0, 1.0], y.shape)
    nudged = y + _NUDGE * probe
    noise_removed = np.sum(probe * (nudged - denoise(nudged, sigma) - removed)) / _NUDGE
    if energy <= 2 * max(noise_removed, 0):
        return estimate
    return np.asarray(y - max(noise_removed, 0) / energy * removed)
