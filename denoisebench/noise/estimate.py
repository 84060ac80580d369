"""Estimating the noise from noisy data alone."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_item
from denoisebench.api.layouts import layout_by_axes
from denoisebench.noise.colours import with_colours
from denoisebench.noise.correlation import correlated_noise
from denoisebench.noise.dependence import dependent_noise
from denoisebench.noise.impulses import impulse_noise
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey
from denoisebench.noise.white import white_sigma, white_variance

_LEAST_WIDTH = 16


def estimate_noise(y: ArrayLike) -> NoiseModel:
    """Estimate the noise in one signal (n,), image (h, w) or (h, w, 3), or volume (d, h, w).

    The model is white and Gaussian unless the data shows impulses, correlation, or a variance
    that depends on the signal. What could be either noise or detail is taken for detail, since
    too high an estimate harms a denoiser far more than too low a one.
    """
    survey = Survey(_checked(y))
    model = impulse_noise(survey) or correlated_noise(survey) or _uncorrelated_noise(survey)
    return _in_units(model, survey.unit)


def estimate_sigma(y: ArrayLike) -> float:
    """Estimate the standard deviation of white noise in a signal or an image.

    It is the σ of `estimate_noise` wherever that finds the noise white. It understates noise
    that is correlated, as a camera's is.
    """
    return white_sigma(_checked(y))


def _checked(y: ArrayLike) -> FloatArray:
    item = as_item(y)
    if layout_by_axes(item) != "volume":  # which also refuses any other shape
        return item
    # Its slices one below the other: to the estimate, each seam is one more edge.
    is_narrow = item.shape[2] < min(item.shape[0], _LEAST_WIDTH)
    slices = np.moveaxis(item, 2, 0) if is_narrow else item
    return slices.reshape(-1, slices.shape[2])


def _uncorrelated_noise(survey: Survey) -> NoiseModel:
    model = dependent_noise(survey) or NoiseModel(white_variance(survey) ** 0.5)
    return with_colours(model, survey)


def _in_units(model: NoiseModel, unit: float) -> NoiseModel:
    can_square = 1e-140 < unit < 1e140  # or the variances of a curve would not be finite
    has_curve = model.curve is not None and can_square
    return replace(
        model,
        sigma=unit * model.sigma,
        photon=unit * model.photon,
        read_noise=unit * model.read_noise,
        curve=model.curve * np.c_[[unit, unit * unit]] if has_curve else None,
        ends=model.ends and (unit * model.ends[0], unit * model.ends[1]),
        origin="estimated",
    )
