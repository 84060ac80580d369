"""The risk from further captures of the same scene, which needs no model of the noise.

A. Marcos-Morales et al., “Evaluating unsupervised denoising requires unsupervised metrics”, 2023.
"""

from collections.abc import Sequence

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.api.layouts import spatial_axes
from denoisebench.risk.risk import (
    Risk,
    mean_product,
    power_error,
    random_errors,
    require_enough,
    shifted,
)

_MOST_EXPLAINED = 0.1
"""The share of the captures' difference that a change of exposure or position may explain."""
_BY_CHANCE = 30
"""Chance alone explains a share of up to this, over the number of samples."""
_MOST_FITTED = 100_000


def risk_from_captures(estimate: FloatArray, y: FloatArray, others: Sequence[FloatArray]) -> Risk:
    """The distance from an estimate made of `y` to the mean of the `others`, less their noise.

    The captures' noise must be independent. Where its strength differs, all scores shift alike.
    """
    require_enough(y)
    count, reference = len(others), np.mean(others, axis=0)
    difference, miss = y - reference, estimate - reference
    _require_same_scene(difference, reference + difference / (count + 1))
    power = mean_product(difference, difference) * count / (count + 1)
    reference_noise = shifted(difference) / (count + 1) ** 0.5
    return Risk(
        mse=mean_product(miss, miss) - power / count,
        noise_power=power,
        shared_error=power_error(difference) * (2 * count / (count + 1) ** 3) ** 0.5,
        model_error=0.0,
        random_errors=random_errors(reference_noise * (estimate - y)),
    )


def _require_same_scene(difference: FloatArray, scene: FloatArray) -> None:
    """A change of exposure makes the difference follow the scene, and a move its slopes."""
    if not difference.any():
        raise Skip("its captures are copies of one another")
    axes = [axis for axis in spatial_axes(scene.shape) if scene.shape[axis] > 1]
    some = np.s_[:: scene.size // _MOST_FITTED | 1]
    terms = [scene.ravel()[some], *(np.gradient(scene, axis=axis).ravel()[some] for axis in axes)]
    causes = np.column_stack([np.ones(len(terms[0])), *(term - term.mean() for term in terms)])
    causes /= np.maximum(np.abs(causes).max(axis=0), np.finfo(float).tiny)
    change = difference.ravel()[some]
    explained = causes @ np.linalg.lstsq(causes, change)[0]
    if explained @ explained > (_MOST_EXPLAINED + _BY_CHANCE / change.size) * (change @ change):
        raise Skip("its captures differ in exposure or position, and not by noise alone")
