"""Finding impulses: salt and pepper, dead pixels and dropouts."""

from collections.abc import Iterator

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.survey import Survey
from denoisebench.noise.white import white_sigma
from denoisebench.noise.white_signal import NORMAL_MAD

_LEAST_HITS = 4
_LEAST_RATE = 0.001  # of each value
_FAR = 4.5  # deviations, which other noise all but never reaches
_MOST_SHARE = 0.4  # of one value alone: a commoner one is the signal's baseline
_WINDOW = {1: 5, 2: 3}
_MIDDLE = {1: 1 << 16, 2: 384}


def impulse_noise(survey: Survey) -> NoiseModel | None:
    """The model of impulses, if one or two values turn up alone wherever the signal is far off."""
    for ends in _repeated_values(survey):
        if share := _share_hit(survey, ends):
            return _model(survey, ends, share)
    return None


def _model(survey: Survey, ends: FloatArray, share: float) -> NoiseModel:
    filled = _filled_middle(survey, ends)
    # A sample that was filled in has next to no noise.
    beneath = white_sigma(filled) ** 2 / (1 - share)
    power = np.mean([np.mean((filled - end) ** 2) for end in ends])
    sigma = float(np.sqrt(share * power + (1 - share) * beneath))
    values = float(ends.min()), float(ends.max())
    return NoiseModel(sigma, read_noise=beneath**0.5, impulses=share, ends=values)


def _repeated_values(survey: Survey) -> Iterator[FloatArray]:
    """The values that impulses may take: two together, and then each by itself.

    They are the extremes or, as other noise may reach beyond impulses, the commonest values.
    """
    values, counts = survey.levels.values, survey.levels.counts
    if len(values) < 3:
        return
    commonest = np.argpartition(counts, -2)[-2:]
    if min(counts[0], counts[-1]) >= _LEAST_HITS:
        # Counts and coarse rounding repeat their extremes too, but as the tail of a histogram.
        is_on_a_constant = len(values) == 3 and values[0] == 0 and counts.argmax() == 1
        is_tail = survey.levels.step and len(values) < 64 and counts[-1] <= counts[-2]
        if is_on_a_constant or not is_tail:
            yield values[[0, -1]]
    elif not survey.levels.step and counts[commonest].min() >= _LEAST_HITS:
        yield values[commonest]
    total = counts.sum()
    for index in dict.fromkeys([0, len(values) - 1, int(counts.argmax())]):
        if max(_LEAST_HITS, _LEAST_RATE * total / 2) <= counts[index] < _MOST_SHARE * total:
            yield values[[index]]


def _share_hit(survey: Survey, ends: FloatArray) -> float:
    """The share of samples that are impulses, or 0 if these values do not behave as impulses."""
    side = _WINDOW[survey.axes]
    size = side**survey.axes
    windows = survey.cut(side, limit=30_000, least_step=1).reshape(-1, size)
    middle, around = windows[:, size // 2], np.delete(windows, size // 2, axis=1)
    is_intact = ~np.isin(around, ends)
    expected = np.sum(around * is_intact, axis=1) / np.maximum(is_intact.sum(axis=1), 1)
    is_judged = is_intact.any(axis=1)
    residuals = (middle - expected)[is_judged & ~np.isin(middle, ends)]
    if not len(residuals):
        return 0.0
    deviation = np.median(np.abs(residuals)) / NORMAL_MAD
    rates, sure_rates = [], []
    for end in ends:
        # Impulses are independent, so this loses none of their rate, and all of a mask's.
        is_alone = is_judged & (around != end).all(axis=1)
        distance = np.abs(expected - end)
        is_far = is_alone & (distance >= np.median(distance)) & (distance > _FAR * deviation)
        is_sure = is_far.sum() > 0.1 * is_alone.sum()
        is_counted = is_far if is_sure else is_alone
        hits = middle[is_counted] == end
        # With no second value to tell by: spikes of the signal, and the tail of other noise,
        # stop short of a value more often than they reach it.
        is_near = np.abs(middle - end) <= np.maximum(distance / 2, 1.5 * survey.levels.step)
        by_chance = 0 if len(ends) == 2 else is_near[is_counted].sum() - hits.sum()
        if hits.sum() < max(_LEAST_HITS, _LEAST_RATE * len(hits)) + 2 * by_chance:
            return 0.0
        rates.append(float(hits.mean()))
        if is_sure:
            sure_rates.append(rates[-1])
    is_balanced = min(rates) > max(sure_rates, default=np.inf) / 4
    return min(len(ends) * float(np.mean(sure_rates)), 0.99) if is_balanced else 0.0


def _filled_middle(survey: Survey, ends: FloatArray) -> FloatArray:
    """The middle of the data, with each impulse replaced by the mean of the samples around it."""
    from scipy.ndimage import uniform_filter

    starts = [max(length - _MIDDLE[survey.axes], 0) // 2 for length in survey.y.shape[:2]]
    crop = survey.y[tuple(slice(start, start + _MIDDLE[survey.axes]) for start in starts)]
    crop = crop / survey.unit
    is_intact = ~np.isin(crop, ends)
    totals, weights = (
        uniform_filter(values, _WINDOW[survey.axes], axes=(0, 1)[: survey.axes])
        for values in (crop * is_intact, 1.0 * is_intact)
    )
    np.divide(totals, weights, out=crop, where=~is_intact & (weights > 0.01))
    return np.asarray(crop)
