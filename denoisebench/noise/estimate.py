"""Estimating the noise from noisy data alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import as_item
from denoisebench.noise.correlation import correlated_noise
from denoisebench.noise.dependence import dependent_noise
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey
from denoisebench.noise.white import white_variance


def estimate_noise(y: ArrayLike) -> NoiseModel:
    """Estimate the noise in one signal (n,), gray image (h, w) or colour image (h, w, 3).

    The model is white and Gaussian unless the data shows impulses, correlation, or a variance
    that depends on the signal. What could be either noise or detail is taken for detail, since
    too high an estimate harms a denoiser far more than too low a one.
    """
    survey = Survey(as_item(y))
    variance = white_variance(survey)
    model = (
        correlated_noise(survey, variance) or dependent_noise(survey) or NoiseModel(variance**0.5)
    )
    return _in_units(model, survey.unit)


def estimate_sigma(y: ArrayLike) -> float:
    """Estimate the standard deviation of white noise in a signal or an image.

    It is the σ of `estimate_noise` wherever that finds the noise white. It understates noise
    that is correlated, as a camera's is.
    """
    survey = Survey(as_item(y))
    return float(survey.unit * white_variance(survey) ** 0.5)


def _in_units(model: NoiseModel, unit: float) -> NoiseModel:
    return replace(
        model,
        sigma=unit * model.sigma,
        photon=unit * model.photon,
        read_noise=unit * model.read_noise,
        curve=None if model.curve is None else model.curve * np.c_[[unit, unit * unit]],
        origin="estimated",
    )
