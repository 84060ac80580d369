"""How far an estimate of the noise can be trusted. docs/no-reference.md has the measurements."""

import math

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.api.layouts import spatial_axes
from denoisebench.noise import fourier
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey
from denoisebench.noise.white import white_sigma

_CAMERA_VARIANCE = 1.35
"""A camera smooths its quiet regions most, and those are where its noise is measured."""
_SHARED_COLOURS = 0.15
"""With this much in common between the colours, correlated noise is taken for a camera's."""
_CORRELATED_ERRORS = {"signal": 0.2, "image": 0.3, "camera": 0.75}
_MOST_EXCESS = 10
_WITH_TEXTURE = 2
"""How many times the noise's power a picture's quietest tiles may have, and raise no doubt."""
_SIDE = 16
_MEDIAN_STEP = 0.954
"""Between neighbours in white noise, in units of σ."""


def model_for_risk(noise: NoiseModel, y: FloatArray) -> NoiseModel:
    """The model to estimate risks with."""
    is_camera = noise.origin == "estimated" and _is_from_camera(noise, y)
    return noise.scaled(_CAMERA_VARIANCE**0.5) if is_camera else noise


def level_error(noise: NoiseModel, y: FloatArray, draw: FloatArray) -> float:
    """The standard error of the noise's variance, as a share, given a `draw` of such noise.

    An estimate leans low, and calls noise white for want of anything else. So whatever else lies
    beneath all of the data may be noise too, and counts as an error.

    Raises:
        Skip: There is far more of that than of the noise that was found.
    """
    if noise.origin != "estimated":
        return 0.0
    if y.ndim > 1:
        excess = _excess_in_image(y, draw)
    else:
        excess = 0.0 if noise.is_correlated_in_space else _excess_in_signal(y)
    if excess > _MOST_EXCESS:
        raise Skip("it shows next to no white noise, and any other cannot be told from the signal")
    return math.hypot(_usual_error(noise, y), max(excess, 0))


def _usual_error(noise: NoiseModel, y: FloatArray) -> float:
    """A signal's estimate errs by chance, and an image's by the detail that passes for noise."""
    if noise.is_correlated_in_space:
        kind = "signal" if y.ndim == 1 else "camera" if _is_from_camera(noise, y) else "image"
        return _CORRELATED_ERRORS[kind]
    if y.ndim == 1:
        return math.hypot(0.02, _chance(y.size)) * (1.5 if noise.depends_on_signal else 1)
    steps = np.abs(np.diff(y[:: len(y) // 256 + 1], axis=1))
    typical, of_noise = np.median(steps) if steps.size else 0, _MEDIAN_STEP * noise.sigma
    detail = 1 - of_noise / typical if typical > of_noise else 0
    return math.hypot(0.02 + 0.25 * detail, _chance(y.size))


def _chance(samples: int) -> float:
    """The relative standard error of a variance that is estimated from so many samples."""
    return math.sqrt(7 / samples)


def _is_from_camera(noise: NoiseModel, y: FloatArray) -> bool:
    """Whether noise is correlated in space, and shared between colours or else quantised."""
    if noise.correlation is None or not noise.is_correlated_in_space or y.ndim == 1:
        return False
    if noise.correlation.ndim == 2:
        return Survey(y).levels.step > 0
    colours = noise.correlation[len(noise.correlation) // 2, noise.correlation.shape[1] // 2]
    return bool(colours[np.triu_indices(3, 1)].mean() > _SHARED_COLOURS)


def _excess_in_signal(y: FloatArray) -> float:
    """How much more noise the means of a few samples have than white noise would leave them."""
    width = 3 if y.size >= 3 * 64 else 2
    means = y[: y.size - y.size % width].reshape(-1, width).mean(axis=1)
    fine = white_sigma(y)
    ratio = width * (white_sigma(means) / fine) ** 2 if fine else 0
    return ratio * math.exp(-2 * _chance(means.size)) - 1


def _excess_in_image(y: FloatArray, draw: FloatArray) -> float:
    """How much more the quietest tiles hold than noise and a usual amount of texture."""
    of_noise = _quiet_deviation(draw)
    return (_quiet_deviation(y) / of_noise) ** 2 / _WITH_TEXTURE - 1 if of_noise else 0


def _quiet_deviation(y: FloatArray) -> float:
    """The strength of the quietest tiles at middle frequencies."""
    survey = Survey(y.reshape(-1, y.shape[-1]) if len(spatial_axes(y.shape)) == 3 else y)
    tiles = survey.cut(_SIDE, limit=200, least_step=_SIDE // 2)
    if not len(tiles):
        return 0.0
    radius = np.linalg.norm(fourier.frequencies(_SIDE, survey.axes), axis=0) / _SIDE
    powers = np.abs(fourier.transform(tiles)[..., (radius > 0.15) & (radius < 0.4)]) ** 2
    return float(survey.unit * np.quantile(np.median(powers, axis=-1), 0.1) ** 0.5)
