"""The level of white noise in a signal, as the least of several measures.

Differences between neighbours suit steps and spikes, and a short-time spectrum suits tones, speech
and drifts. Whatever leaks in from the signal can only inflate a measure.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.noise import fourier
from denoisebench.noise.survey import Survey

NORMAL_MAD = 0.6744897501960817

_MAX_SAMPLES = 1 << 16
_SHORT = 1000
_BLANK_RUN = 32
_BANDS = 8
_STRAY = 8  # steps of a walk
_INEFFICIENCY = 3.5  # a measure from n samples has a relative variance of about this over n
_CAUTION = 4  # standard errors, or else the luckiest of many measures would win
_WITHIN_3_SIGMA = 0.9733  # the variance of a standard normal value, given that it lies there


class Measure(NamedTuple):
    """A variance, and a bound that chance is unlikely to have hidden."""

    variance: float
    bound: float

    @classmethod
    def within(cls, variance: float, error: float) -> "Measure":
        """From a variance and its standard error, relative to it."""
        return cls(float(variance), variance * np.exp(_CAUTION * error))


def signal_variance(survey: Survey) -> float:
    """The variance of the white noise, in the survey's unit."""
    side = len(survey.y) if len(survey.y) <= _MAX_SAMPLES else 1024
    stretches = survey.cut(side, limit=_MAX_SAMPLES // side, least_step=side)[:, 0]
    is_noisy = ~_in_blank_run(stretches)
    differences = np.diff(stretches)[is_noisy[:, 1:] & is_noisy[:, :-1]]
    if len(differences) < _BLANK_RUN:
        return 0.0
    variance = _clipped_variance(differences / np.sqrt(2), survey.levels.step)
    measures = [
        Measure.within(variance, np.sqrt(_INEFFICIENCY / len(differences))),
        *_spectral_measures(survey, len(differences)),
        *_beneath_a_walk(differences),
    ]
    least = min(measures, key=lambda each: each.bound)
    if side <= _SHORT and is_noisy.all():
        # In a short signal, the least of several measures is often too low by chance.
        flat = _flat_part(stretches[0])
        if flat is not None and least.variance < flat < least.bound:
            return flat
    return least.variance


def _flat_part(signal: FloatArray) -> float | None:
    """The power of a smooth signal's spectrum, above where it turns flat, if most of it is flat."""
    length = len(signal)
    powers = np.abs(np.fft.rfft(np.r_[signal, signal[::-1]])[:length]) ** 2 / (2 * length)  # DCT
    counts = np.unique(np.geomspace(length, 1, 40).astype(int))
    counts = length - counts[counts <= length // 2]
    means = np.cumsum(powers[::-1])[counts - 1] / counts
    for at in np.flatnonzero(counts >= 0.7 * length):
        chance = np.sqrt(2 / counts[at:] - 2 / counts[at])
        if np.all(means[at] <= means[at:] * (1 + 3 * chance)):
            return float(means[at])
    return None


def _beneath_a_walk(differences: FloatArray) -> Iterator[Measure]:
    """The white noise on a random walk, if that is what the differences show.

    A walk has power at every frequency, so no band shows the noise alone. But its steps are
    independent, and only noise makes each difference undo some of the last.
    """
    steps, count = differences - differences.mean(), len(differences)
    power, first, *later = (np.mean(steps[lag:] * steps[: count - lag]) for lag in range(5))
    error = power / np.sqrt(count)
    of_slopes = max(np.mean(later), 0)  # which a smooth signal adds at every lag
    variance = max(of_slopes - first, 0.7 * error)
    # A walk strays ever further, where peaks and beats come back.
    strayed = np.median(np.convolve(differences, np.ones(_STRAY), "valid") ** 2) / NORMAL_MAD**2
    strays = strayed > 0.4 * _STRAY * (power - 2 * variance) + 2 * variance
    are_independent = of_slopes < error and max(first, *np.abs(later)) < 3.5 * error
    if strays and are_independent:
        yield Measure(float(variance), variance + _CAUTION * error)


def _spectral_measures(survey: Survey, samples: int) -> Iterator[Measure]:
    """The power in runs of bands. The lowest band is left to the signal."""
    side = 4 * _BANDS * int(np.clip(samples // (12 * _BANDS), 1, 8))
    frames = survey.cut(side, limit=512, least_step=side // 3)
    frames = frames[~_in_blank_run(frames[:, 0]).any(axis=1)]
    if not len(frames):
        return
    coefficients = np.sqrt(2) * fourier.transform(frames)[:, 0, :-1]
    bands = np.split(np.stack([coefficients.real, coefficients.imag]), _BANDS, axis=2)[1:]
    variances = np.array([_clipped_variance(band.ravel()) for band in bands])
    error = np.sqrt(_INEFFICIENCY * _BANDS / min(samples, frames.size))
    for width in (2, 4, len(bands)):
        for variance in np.convolve(variances, np.full(width, 1 / width), "valid"):
            yield Measure.within(variance, error / np.sqrt(width))


def _clipped_variance(values: FloatArray, step: float = 0.0) -> float:
    """The variance of centred normal values among outliers. One `step` is never an outlier."""
    squares = np.sort(values**2)
    totals = np.cumsum(squares)
    variance = squares[len(squares) // 2] / NORMAL_MAD**2
    for _ in range(6):
        kept = max(1, int(squares.searchsorted(max(9 * variance, step**2), side="right")))
        variance = totals[kept - 1] / kept / _WITHIN_3_SIGMA
    return float(variance)


def _in_blank_run(rows: FloatArray) -> Mask:
    """Which samples lie in a long run of one value, as in padding or saturation."""
    run = np.cumsum(np.diff(rows, prepend=np.nan) != 0).reshape(rows.shape)
    return np.asarray(np.bincount(run.ravel())[run] >= _BLANK_RUN)
