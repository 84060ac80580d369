"""How the noise's variance depends on the signal."""

from dataclasses import dataclass

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey

_BINS = 16
_LEAST_PATCHES = 60
_WHITE_SHARE = {1: 0.3, 2: 0.08}
_MAX_SPREAD = 2.5
_MISFIT = 0.05  # the relative error that texture leaves in a bin, however many patches it has
_LEAST_RATIO = 1.6


@dataclass(frozen=True)
class _Bins:
    """The noise's variance at several levels of the signal."""

    mean: FloatArray
    variance: FloatArray
    error: FloatArray
    """The relative standard error of each variance."""
    clipped: FloatArray

    @property
    def vary(self) -> bool:
        """Whether the variances differ by enough to matter, and by more than chance."""
        if len(self.mean) < 2:
            return False
        margin = np.exp(2 * self.error)
        return bool(np.max(self.variance / margin) > _LEAST_RATIO * np.min(self.variance * margin))

    def where(self, kept: "np.typing.NDArray[np.bool_]") -> "_Bins":
        return _Bins(self.mean[kept], self.variance[kept], self.error[kept], self.clipped[kept])

    def misfit(self, variance: FloatArray) -> float:
        """The root-mean-square distance from these variances, in standard errors."""
        if variance.min() <= 0:
            return np.inf
        distance = np.log(self.variance / variance) / np.hypot(self.error, _MISFIT)
        return float(np.sqrt(np.mean(distance**2)))

    def fit(self, *terms: FloatArray) -> FloatArray:
        """The weights with which the terms add up to the variances."""
        expected, design = self.variance, np.column_stack(terms)
        for _ in range(3):
            scale = expected * np.hypot(self.error, _MISFIT)
            weights = np.linalg.lstsq(design / scale[:, None], self.variance / scale)[0]
            expected = np.maximum(design @ weights, self.variance / 2)
        return np.asarray(weights)


def dependent_noise(survey: Survey) -> NoiseModel | None:
    """The model of uncorrelated noise whose variance follows the signal, if it does."""
    bins = _measure_bins(survey)
    if not len(bins.mean):
        return None
    values = survey.patches.mean
    for photon, read_variance in _photon_fits(bins, survey):
        if bins.misfit(photon * np.maximum(bins.mean, 0) + read_variance) < 2:
            variance = photon * max(float(values.mean()), 0) + read_variance
            return NoiseModel(variance**0.5, photon=photon, read_noise=read_variance**0.5)
    bins = bins.where(bins.clipped < 0.1)
    if not bins.vary:
        return None
    curve = np.array([bins.mean, bins.variance])
    return NoiseModel(float(np.interp(values, *curve).mean()) ** 0.5, curve=curve)


def _photon_fits(bins: _Bins, survey: Survey) -> list[tuple[float, float]]:
    """The sizes of a photon, each with a variance of read noise, that are worth trying."""
    # Bare counts are multiples of a photon's size, which is then known exactly.
    step = survey.levels.step
    fits = [(step, 0.0)] if step and survey.values.min() >= 0 and (step > 0) else []
    if fits and not bins.vary and abs(np.mean(np.log(bins.variance / (step * bins.mean)))) > 0.1:
        fits = []
    if bins.vary:
        light = np.maximum(bins.mean, 0)
        photon, read_variance = bins.fit(light, np.ones(len(light)))
        if read_variance < 0:
            photon, read_variance = bins.fit(light)[0], 0.0
        if photon > 0:
            fits.append((float(photon), float(read_variance)))
    return fits


def _measure_bins(survey: Survey) -> _Bins:
    """Group patches by their means, and keep the groups in which noise can be seen alone."""
    patches, tiles = survey.patches, survey.tiles
    planes = tiles.reshape(-1, tiles[0, 0].size) if len(tiles) else np.empty((0, 1))
    is_usable = ~patches.are_blank & (np.mean(planes >= survey.levels.ceiling, axis=1) < 0.05)
    is_clipped = survey.levels.are_clipped(planes)[is_usable]
    patches = patches[is_usable]
    rows = []
    count = min(_BINS, len(patches) // _LEAST_PATCHES)
    # Halfway between bins of equal counts and bins of equal widths.
    order = np.argsort(patches.mean)
    if count:
        means = patches.mean[order]
        place = np.arange(len(means)) / len(means) + (means - means[0]) / (np.ptp(means) or 1)
        edges = np.searchsorted(place, np.linspace(0, 2, count + 1)[1:-1])
        for members in np.split(order, edges):
            if len(members) < _LEAST_PATCHES / 2:
                continue
            quiet = patches[members].quiet()
            if quiet.share > _WHITE_SHARE[survey.axes] and quiet.spread < _MAX_SPREAD:
                error = np.sqrt(2 * 2.5 / (quiet.count * patches.detail_count))
                rows.append((quiet.mean, quiet.variance, error, is_clipped[members].mean()))
    return _Bins(*np.reshape(rows, (-1, 4)).T)
