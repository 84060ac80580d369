"""The level of white noise, in signals and in images."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise import fourier
from denoisebench.noise.survey import Survey

_NORMAL_MAD = 0.6744897501960817
_LEAST_SAMPLES = 64
_LEAST_PATCHES = 20
_NOISY_SHARE = 0.1  # with less of the data varying than this, the variation is signal
_BLANK_RUN = 32
_BANDS = 8


class _Measure(NamedTuple):
    variance: float
    error: float
    """Its standard error."""


def white_variance(survey: Survey) -> float:
    """The variance of white noise, in the survey's unit."""
    if survey.axes == 1 and len(survey.y) >= _LEAST_SAMPLES:
        # The signal can only inflate a measure, so take the one that is most surely low.
        return min(_signal_measures(survey), key=lambda m: m.variance + 2 * m.error).variance
    if survey.axes == 1 or len(survey.tiles) < _LEAST_PATCHES:
        return _wavelet_median(survey.y / survey.unit) ** 2
    patches = survey.opponent_patches
    return patches.quiet().variance if len(patches) > _NOISY_SHARE * len(survey.tiles) else 0.0


def _signal_measures(survey: Survey) -> Iterator[_Measure]:
    """Differences suit steps and spikes, and the spectrum suits tones, speech and drifts."""
    pieces = survey.pieces
    is_noisy = ~_in_blank_run(pieces.ravel()).reshape(pieces.shape)
    differences = np.diff(pieces)[is_noisy[:, 1:] & is_noisy[:, :-1]] / np.sqrt(2)
    if len(differences) < _NOISY_SHARE * pieces.size:
        yield _Measure(0.0, 0.0)
        return
    variance = _clipped_variance(differences, survey.levels.step)
    yield _Measure(variance, variance * np.sqrt(3.5 / len(differences)))

    side = int(np.clip(pieces.size // 4, 32, 256)) // (4 * _BANDS) * (4 * _BANDS)
    frames = survey.cut(side, limit=512, least_step=side // 3)
    frames = frames[~_in_blank_run(frames.ravel()).reshape(len(frames), -1).any(axis=1)]
    if len(frames):
        yield from _spectral_measures(frames, min(len(differences), frames.size))


def _spectral_measures(frames: FloatArray, samples: int) -> Iterator[_Measure]:
    coefficients = fourier.transform(frames)[:, 0, :-1]
    bands = np.split(np.stack([coefficients.real, coefficients.imag]) * np.sqrt(2), _BANDS, axis=2)
    variances = np.array([_clipped_variance(band.ravel()) for band in bands])
    error = np.sqrt(3.5 * _BANDS / samples)  # of one band, relative to its variance
    for width in (2, 4, _BANDS - 1):
        for variance in np.convolve(variances[1:], np.full(width, 1 / width), "valid"):
            yield _Measure(float(variance), variance * error / np.sqrt(width))
    middles = (np.arange(1, _BANDS) + 0.5) / (2 * _BANDS)
    if variances.all() and (measure := beneath_a_walk(middles, variances[1:], error)):
        yield measure


def beneath_a_walk(
    frequency: FloatArray, power: FloatArray, error: FloatArray | float
) -> _Measure | None:
    """The white part of a spectrum, if white noise and a random walk explain it.

    A walk has power at every frequency, so no band shows the noise alone. `frequency` is in
    cycles to a sample, and `error` is the relative standard error of each `power`.
    """
    terms = np.column_stack([np.ones(len(power)), np.sin(np.pi * frequency) ** -2])
    weighted = terms / (power * error)[:, None]
    target = np.ones(len(power)) / error
    covariance = np.linalg.pinv(weighted.T @ weighted)
    white, walk = fit = covariance @ weighted.T @ target
    doubt = float(np.sqrt(covariance[0, 0]))
    fits = np.mean((weighted @ fit - target) ** 2) < 3 and white > -3 * doubt and walk > 0
    return _Measure(max(float(white), doubt), doubt) if fits else None


def _clipped_variance(values: FloatArray, step: float = 0.0) -> float:
    """The variance of centred normal values among outliers, which may be multiples of `step`."""
    squares = np.sort(values**2)
    means = np.cumsum(squares) / np.arange(1, len(squares) + 1)
    variance = squares[len(squares) // 2] / _NORMAL_MAD**2
    for _ in range(8):
        kept = np.searchsorted(squares, max(9 * variance, step**2), side="right")
        variance = means[max(kept, 1) - 1] / 0.9733  # what is left of it within 3σ
    return float(variance)


def _in_blank_run(samples: FloatArray) -> "np.typing.NDArray[np.bool_]":
    """Which samples lie in a long run of one value, as in padding or saturation."""
    run = np.cumsum(np.diff(samples, prepend=samples[0]) != 0)
    return np.bincount(run)[run] >= _BLANK_RUN


def _wavelet_median(y: FloatArray) -> float:
    """σ from the median finest wavelet coefficient, for data that is too small for patches.

    Donoho and Johnstone, "Ideal spatial adaptation by wavelet shrinkage", 1994.
    """
    import pywt

    axes = [axis for axis, length in enumerate(y.shape[:2]) if length > 1]
    estimates = []
    # Haar leaks least at jumps, and a long wavelet least on oscillations; db2 cancels slopes.
    for wavelet in ["haar", "db8"] if y.ndim == 1 else ["db2"]:
        detail = (
            np.abs(pywt.dwtn(y, wavelet, "periodization", axes)["d" * len(axes)]) if axes else 0 * y
        )
        noisy = detail[detail > 1e-14 * np.abs(y).max()]
        is_enough = noisy.size > _NOISY_SHARE * detail.size
        estimates.append(float(np.median(noisy)) / _NORMAL_MAD if is_enough else 0.0)
    return min(estimates)
