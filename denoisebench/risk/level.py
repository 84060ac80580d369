"""How far an estimate of the noise can be trusted. docs/no-reference.md has the measurements."""

import math

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.model import NoiseModel

_CAMERA_VARIANCE = 1.35
"""A camera smooths its quiet regions most, and those are where its noise is measured."""
_MEDIAN_STEP = 0.954
"""Between neighbours in white noise, in units of σ."""
_SHARED_COLOURS = 0.15
"""With this much in common between the colours, correlated noise is taken for a camera's."""


def level_for_risk(noise: NoiseModel, y: FloatArray) -> tuple[NoiseModel, float]:
    """The model to estimate risks with, and the standard error of its variance, as a share."""
    if noise.origin != "estimated":
        return noise, 0.0
    correlation = noise.correlation
    if correlation is None or correlation.shape == (1, 1, 3, 3):
        return noise, _white_doubt(noise, y)
    if correlation.ndim == 4:
        colours = correlation[len(correlation) // 2, correlation.shape[1] // 2]
        if colours[np.triu_indices(3, 1)].mean() > _SHARED_COLOURS:
            return noise.scaled(_CAMERA_VARIANCE**0.5), 0.3
    return noise, 0.2


def _white_doubt(noise: NoiseModel, y: FloatArray) -> float:
    """A signal's estimate errs by chance, and an image's by the detail that passes for noise."""
    if y.ndim == 1:
        return math.hypot(0.02, (7 / y.size) ** 0.5) * (1.5 if noise.depends_on_signal else 1)
    steps = np.abs(np.diff(y[:: len(y) // 256 + 1], axis=1))
    typical = float(np.median(steps)) if steps.size else 0.0
    of_noise = _MEDIAN_STEP * noise.sigma
    detail = 1 - of_noise / typical if typical > of_noise else 0
    return math.hypot(0.02 + 0.25 * detail, (7 / y.size) ** 0.5)
