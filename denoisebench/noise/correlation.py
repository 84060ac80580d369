"""Telling correlated noise from white noise on a detailed signal.

Both give the quiet tiles a spectrum that is not flat. But white noise puts a flat floor under
that spectrum, and detail is seldom Gaussian and keeps growing towards low frequencies.
"""

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.patches import Patches
from denoisebench.noise.spectrum import Spectrum
from denoisebench.noise.survey import Survey
from denoisebench.noise.tiles import to_opponent
from denoisebench.noise.white import beneath_a_walk

_IMAGE_SIDE = 32
_LEAST_TILES = 24


def correlated_noise(survey: Survey, white_variance: float) -> NoiseModel | None:
    """The model of noise that is correlated between neighbours, if the data shows such noise."""
    tiles = _noisy_tiles(survey)
    if len(tiles) < _LEAST_TILES:
        return None
    spectrum = Spectrum.of(tiles)
    quiet = to_opponent(tiles[spectrum.is_quiet])[:, 0]
    is_correlated = _is_correlated_signal if survey.axes == 1 else _is_correlated_image
    if not is_correlated(survey, spectrum, quiet, white_variance):
        return None
    covariance = spectrum.covariance()
    variance = float(covariance[(spectrum.side // 2,) * survey.axes].diagonal().mean())
    return NoiseModel(variance**0.5, correlation=np.squeeze(covariance) / variance)


def _noisy_tiles(survey: Survey) -> FloatArray:
    if survey.axes == 1:
        side = 64 if len(survey.y) < 2048 else 128 if len(survey.y) < 32768 else 256
        tiles = survey.cut(side, limit=1000, least_step=side // 3)
    else:
        tiles = survey.cut(_IMAGE_SIDE, limit=1000, least_step=7)
    if not len(tiles):
        return tiles
    brightness = tiles.sum(axis=1)
    is_level = np.diff(brightness, axis=-1) == 0
    is_noisy = is_level.reshape(len(tiles), -1).mean(axis=1) < 0.6
    is_whole = is_noisy & ~survey.levels.are_clipped(tiles)
    return tiles[is_whole if is_whole.sum() > 0.25 * is_noisy.sum() else is_noisy]


def _is_correlated_image(
    survey: Survey, spectrum: Spectrum, quiet: FloatArray, white_variance: float
) -> bool:
    if np.all(spectrum.band(3, 8) < 0.6 * spectrum.band(12, np.inf)):
        return True
    tilts = _decibels(spectrum.band(13, 17), spectrum.band(18, np.inf))
    is_rounding = white_variance < (0.7 * survey.levels.step) ** 2
    has_colour = (
        spectrum.band(2, np.inf).min() > 1e-6 * spectrum.band(2, np.inf).max() and len(tilts) == 3
    )
    if is_rounding or not has_colour:
        tilt = tilts[0]
        patches = Patches.of(to_opponent(survey.tiles)[:, :1])
        patches = patches[~patches.are_blank]
    else:
        tilt = tilts[np.argmin(spectrum.band(13, 17))]
        patches = survey.opponent_patches
    share = patches.quiet().share if len(patches) else 0
    kurtosis = _kurtosis(quiet, 2)
    rise = _decibels(spectrum.band(2, 3), spectrum.band(3, 5))[0]
    if tilt < 1 or share > 0.02:
        return False
    if kurtosis < 3.4 and rise < 5:
        return True
    return bool(
        share < 0.003 and tilt > (1.4 if has_colour else 4.5) and (kurtosis < 10 or tilt > 5)
    )


def _is_correlated_signal(
    survey: Survey, spectrum: Spectrum, quiet: FloatArray, white_variance: float
) -> bool:
    side, count = spectrum.side, len(quiet)
    edges = np.unique(np.r_[2, 4, 8, np.linspace(0, side / 2, 5)[1:]])
    power = np.array([spectrum.band(a, b)[0] for a, b in zip(edges, edges[1:])])
    frequency = np.sqrt(edges[:-1] * (edges[1:] - 1)) / side
    error = np.hypot(np.sqrt(2.5 / (count * np.diff(edges))), 0.05)
    walk = beneath_a_walk(frequency, power, error)
    mean = spectrum.band(2, np.inf)[0]
    has_floor = (
        abs(_decibels(power[-2], power[-1])) < 0.8
        and power[-1] > 1e-3 * mean
        and power.min() > 0.6 * power[-1]
    )
    floor = power.min() * 0.9
    rise = _decibels(power[0] - floor, power[1] - floor) if power[0] > 2 * floor else 0
    kurtoses = [_kurtosis(quiet, lag) for lag in (1, 2, 4, 8)]
    powers = np.abs(spectrum.coefficients[:, 0, 2:]) ** 2
    rayleigh = (
        np.sum(np.mean(powers**2, axis=0) / (powers.mean(axis=0) + 1e-300))
        / powers.mean(axis=0).sum()
    )
    return bool(
        not walk
        and not has_floor
        and mean > 1.6 * floor
        and rise < 4.5
        and 2.5 < min(kurtoses)
        and max(kurtoses) < 3.3
        and 1.6 < rayleigh < 2.4
        and spectrum.is_quiet.mean() > 0.25
    )


def _kurtosis(tiles: FloatArray, lag: int) -> float:
    """The kurtosis of second differences within a tile, which is 3 for Gaussian noise."""
    by_axis = []
    for axis in range(1, tiles.ndim):
        lines = np.moveaxis(tiles, axis, 1)
        bends = lines[:, 2 * lag :] + lines[:, : -2 * lag] - 2 * lines[:, lag:-lag]
        squares = bends.reshape(len(tiles), -1) ** 2
        squares /= squares.mean(axis=1, keepdims=True) + np.finfo(float).tiny
        by_axis.append(float(np.mean(squares**2)))
    return min(by_axis)


def _decibels(power: FloatArray, reference: FloatArray) -> FloatArray:
    return np.asarray(10 * np.log10(power / reference))
