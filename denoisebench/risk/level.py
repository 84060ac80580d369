"""How far an estimate of the noise can be trusted. docs/no-reference.md has the measurements."""

import math

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.api.layouts import spatial_axes
from denoisebench.noise import fourier
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey

_CAMERA_VARIANCE = 1.35
"""A camera smooths its quiet regions most, and those are where its noise is measured."""
_FAR_ABOVE = 10
"""How many times the noise's power the quietest parts may have at middle frequencies."""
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
        _require_floor(noise, y)
        return noise, _white_level_error(noise, y)
    if correlation.ndim == 4:
        colours = correlation[len(correlation) // 2, correlation.shape[1] // 2]
        if colours[np.triu_indices(3, 1)].mean() > _SHARED_COLOURS:
            return noise.scaled(_CAMERA_VARIANCE**0.5), 0.3
    return noise, 0.2


def _require_floor(noise: NoiseModel, y: FloatArray) -> None:
    """White noise is what is found for want of anything else, so check that it is really there."""
    if not noise.sigma or _typical_step(y) < 2 * _MEDIAN_STEP * noise.sigma:
        return  # The spectrum would not show it in a short signal that has a jump in every tile.
    survey = Survey(y.reshape(-1, y.shape[-1]) if len(spatial_axes(y.shape)) == 3 else y)
    side = 32 if survey.axes == 1 else 16
    tiles = survey.cut(side, limit=200, least_step=side // 2)
    if not len(tiles):
        return
    radius = np.linalg.norm(fourier.frequencies(side, survey.axes), axis=0) / side
    powers = np.abs(fourier.transform(tiles)[..., (radius > 0.15) & (radius < 0.4)]) ** 2
    quiet = np.quantile(np.median(powers, axis=-1), 0.1)
    if quiet > _FAR_ABOVE * (noise.sigma / survey.unit) ** 2:
        raise Skip("it shows no white noise, and any other cannot be told from the signal")


def _white_level_error(noise: NoiseModel, y: FloatArray) -> float:
    """A signal's estimate errs by chance, and an image's by the detail that passes for noise."""
    if y.ndim == 1:
        return math.hypot(0.02, (7 / y.size) ** 0.5) * (1.5 if noise.depends_on_signal else 1)
    typical, of_noise = _typical_step(y), _MEDIAN_STEP * noise.sigma
    detail = 1 - of_noise / typical if typical > of_noise else 0
    return math.hypot(0.02 + 0.25 * detail, (7 / y.size) ** 0.5)


def _typical_step(y: FloatArray) -> float:
    """The median distance between neighbours, in some of an image's rows."""
    steps = np.diff(y) if y.ndim == 1 else np.diff(y[:: len(y) // 256 + 1], axis=1)
    return float(np.median(np.abs(steps))) if steps.size else 0.0
