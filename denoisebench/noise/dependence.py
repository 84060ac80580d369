"""How the variance of uncorrelated noise depends on the signal.

Patches are grouped by their means, and the noise is measured in each group. Photon noise puts
those points on a line (Foi, Trimeche, Katkovnik and Egiazarian, 2008).
"""

from dataclasses import dataclass

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.counted_signal import counts_in_signal
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.patches import SIDE, Quiet
from denoisebench.noise.survey import Survey
from denoisebench.noise.tiles import share_in_each

_MAX_GROUPS = 16
_GROUP_SIZE = 60
# By the number of axes: the limits of `Quiet.share` in a group that shows white noise, and how
# many standard errors of a patch's mean the groups must span.
_WHITE_SHARES = {1: (0.3, 0.75), 2: (0.08, 0.75)}
_LEAST_SPAN = {1: 6, 2: 2.5}
_TEXTURE_ERROR = 0.05  # what texture leaves in a group's variance, however many patches it has
_MAX_MISFIT = 2.5
# How many times the greatest variance must be the least. A line needs less evidence than a curve.
_LINE_RATIO = 1.2
_CURVE_RATIO = 1.6


@dataclass(frozen=True)
class _Points:
    """The noise's variance at several rising levels of the signal."""

    mean: FloatArray
    variance: FloatArray
    error: FloatArray
    """The standard error of each variance, relative to it."""

    @classmethod
    def of(cls, groups: list[Quiet]) -> "_Points":
        rows = [(group.mean, group.variance, group.error) for group in groups]
        return cls(*np.reshape(rows, (-1, 3)).T)

    @property
    def ratio(self) -> float:
        """The greatest variance over the least, less what chance may have added."""
        margin = np.exp(2 * self.error)
        return float(np.max(self.variance / margin) / np.min(self.variance * margin))

    def misfit(self, model: NoiseModel) -> float:
        """The root-mean-square distance from a model, in standard errors."""
        expected = np.maximum(model.variance_at(self.mean), 1e-6 * self.variance)
        distance = np.log(self.variance / expected) / np.hypot(self.error, _TEXTURE_ERROR)
        return float(np.sqrt(np.mean(distance**2)))

    def fit(self, *terms: FloatArray, base: float = 0.0) -> FloatArray:
        """The weights with which the terms, on top of `base`, add up to the variances."""
        expected, design = self.variance, np.column_stack(terms)
        for _ in range(3):
            scale = expected * np.hypot(self.error, _TEXTURE_ERROR)
            weights = np.linalg.lstsq(design / scale[:, None], (self.variance - base) / scale)[0]
            expected = np.maximum(base + design @ weights, self.variance / 2)
        return np.asarray(weights)


def dependent_noise(survey: Survey) -> NoiseModel | None:
    """The model of uncorrelated noise whose variance follows the signal, if it does."""
    whole, clipped, textured = _measure_groups(survey)
    if counts := _bare_counts(survey, _Points.of(whole + clipped)) or counts_in_signal(survey):
        return counts
    return _fitted(survey, whole, textured) or _rounded_counts(survey, whole, clipped)


def _fitted(survey: Survey, whole: list[Quiet], textured: list[Quiet]) -> NoiseModel | None:
    """A line or a curve through the groups that show the noise whole."""
    points = _Points.of(whole)
    if len(whole) < 2 or points.ratio < _LINE_RATIO:
        return None
    # Spikes, like noise itself, raise a patch's mean and its variance together.
    chance = np.sqrt(points.variance.max() / SIDE[survey.axes] ** survey.axes)
    if np.ptp(points.mean) < _LEAST_SPAN[survey.axes] * chance:
        return None
    line = _photon_line(survey, points)
    # Texture only adds to a group's variance, so a line that runs far above one is wrong.
    bounds = _Points.of(textured)
    if line and np.all(line.variance_at(bounds.mean) < 2 * bounds.variance):
        return line
    # One group alone may be a fine texture.
    if _Points.of(sorted(whole, key=lambda group: group.variance)[:-1]).ratio < _CURVE_RATIO:
        return None
    curve = np.array([points.mean, points.variance])
    variance = np.interp(survey.patches.mean, points.mean, points.variance).mean()
    return NoiseModel(float(np.sqrt(variance)), curve=curve)


def _bare_counts(survey: Survey, points: _Points) -> NoiseModel | None:
    """Counts with no read noise are multiples of a photon's size, which is then known exactly."""
    step = survey.levels.step
    if not survey.levels.may_be_counts or not len(points.mean):
        return None
    model = _photon_model(step, 0.0, survey.patches.mean)
    # One group of bright patches could match by chance.
    is_telling = points.ratio > _LINE_RATIO or survey.patches.mean.mean() < 3 * step
    is_level = abs(np.median(np.log(points.variance / model.variance_at(points.mean)))) < 0.2
    return model if is_telling and is_level and points.misfit(model) < _MAX_MISFIT else None


def _rounded_counts(survey: Survey, whole: list[Quiet], clipped: list[Quiet]) -> NoiseModel | None:
    """Counts whose step a gain or saturation has hidden. Their zeros only look like clipping.

    Noise that is really clipped at zero keeps far more variance there than a line through zero.
    """
    if survey.levels.floor != 0 or len(whole) < 2 or len(clipped) < 2:
        return None
    points = _Points.of(whole + clipped)
    model = _photon_model(float(points.fit(points.mean)[0]), 0.0, survey.patches.mean)
    return model if points.ratio > _CURVE_RATIO and points.misfit(model) < _MAX_MISFIT else None


def _photon_line(survey: Survey, points: _Points) -> NoiseModel | None:
    """Photon and read noise, if they explain the points far better than white noise does."""
    light, ones = np.maximum(points.mean, 0), np.ones(len(points.mean))
    photon, read_variance = points.fit(light, ones)
    # Only read noise takes a sample below zero, which bounds it better than the line does.
    negative = survey.tiles[survey.tiles < 0]
    least = float(np.mean(negative**2)) if len(negative) > _GROUP_SIZE else 0.0
    if read_variance < least:
        read_variance = least
        photon = points.fit(light, base=least)[0]
    if photon <= 0:
        return None
    model = _photon_model(float(photon), float(read_variance), survey.patches.mean)
    white = NoiseModel(float(np.sqrt(points.fit(ones)[0])))
    return model if points.misfit(model) < min(_MAX_MISFIT, points.misfit(white) / 1.5) else None


def _photon_model(photon: float, read_variance: float, values: FloatArray) -> NoiseModel:
    variance = photon * max(float(values.mean()), 0) + read_variance
    return NoiseModel(variance**0.5, photon=photon, read_noise=read_variance**0.5)


def _measure_groups(survey: Survey) -> tuple[list[Quiet], list[Quiet], list[Quiet]]:
    """The groups that show white noise whole, those clipped at the floor, and textured ones."""
    planes = survey.tiles.reshape(-1, *survey.tiles.shape[2:])
    is_saturated = share_in_each(planes >= survey.levels.ceiling) > 0.05
    is_usable = ~survey.patches.are_blank & ~is_saturated
    patches, is_clipped = survey.patches[is_usable], survey.levels.are_clipped(planes)[is_usable]
    whole, clipped, textured = list[Quiet](), list[Quiet](), list[Quiet]()
    if len(patches) < _GROUP_SIZE:
        return whole, clipped, textured
    order = np.argsort(patches.mean)
    means = patches.mean[order]
    # Halfway between groups of equal counts and groups of equal widths.
    place = np.arange(len(means)) / len(means) + (means - means[0]) / (np.ptp(means) or 1)
    count = min(_MAX_GROUPS, len(patches) // _GROUP_SIZE)
    least, most = _WHITE_SHARES[survey.axes]
    for members in np.split(order, place.searchsorted(np.linspace(0, 2, count + 1)[1:-1])):
        if len(members) >= _GROUP_SIZE / 2:
            quiet, is_whole = patches[members].quiet(), is_clipped[members].mean() <= 0.1
            if least < quiet.share < most and quiet.is_even:
                (whole if is_whole else clipped).append(quiet)
            elif is_whole and quiet.share <= least:
                textured.append(quiet)
    return whole, clipped, textured
