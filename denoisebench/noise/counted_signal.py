"""Recognising counts in a signal whose peaks are too few and narrow to measure on their own."""

import numpy as np

from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey

_LEAST_SAMPLES = 200
_BRIGHT_SHARE = 0.15
_LEAST_CONTRAST = 1.5


def counts_in_signal(survey: Survey) -> NoiseModel | None:
    """Bare counts, if second differences are as large as those imply, on the peaks and off them."""
    step = survey.levels.step
    if survey.axes > 1 or len(survey.y) < _LEAST_SAMPLES or not survey.levels.may_be_counts:
        return None
    runs = survey.cut(3, limit=30_000, least_step=1)[:, 0]
    levels, bends = runs.mean(axis=1), runs @ [1, -2, 1]
    is_bright = levels > np.quantile(levels, 1 - _BRIGHT_SHARE)
    if not is_bright.any() or levels[is_bright].mean() < _LEAST_CONTRAST * levels.mean():
        return None
    for group in (is_bright, ~is_bright & (levels > 0)):
        # Given the sum of three counts, this has a mean of 1.
        ratios = bends[group] ** 2 / (6 * step * levels[group])
        if not group.any() or abs(ratios.mean() - 1) > 0.05 + 3 * (4 / len(ratios)) ** 0.5:
            return None
    return NoiseModel(float(step * levels.mean()) ** 0.5, photon=step)
