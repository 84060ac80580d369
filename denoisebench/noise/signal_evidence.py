"""Telling correlated noise in a signal from walks, steps, tones, heartbeats and speech.

Noise is steady and Gaussian, and its spectrum levels off towards low frequencies. The limits here
were chosen on simulated noise.
"""

from itertools import pairwise

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.fourier import LOWEST
from denoisebench.noise.spectrum import HIGH_PASS, Spectrum, decibels


def signal_shows_correlation(spectrum: Spectrum) -> bool:
    """Whether the quiet stretches of a signal hold correlated noise."""
    edges = np.unique([LOWEST, 4, 8, *np.arange(1, 5) * spectrum.side // 8])
    power = np.array([spectrum.band(*band)[0] for band in pairwise(edges)])
    error = np.hypot(np.sqrt(2.5 / (spectrum.is_quiet.sum() * np.diff(edges))), 0.05)
    floor = 0.9 * power.min()
    excess = spectrum.band(LOWEST)[0] / floor
    if excess < 1.8:
        return False
    is_top_flat = abs(decibels(power[-2], power[-1])) < 0.8
    has_white_floor = is_top_flat and excess < 1000 and power.min() > HIGH_PASS * power[-1]
    # A walk's power grows by nearly 7 dB between these bands, and pink noise's by about 3.
    keeps_growing = power[0] > 2 * floor and decibels(power[0] - floor, power[1] - floor) > 5
    frequency = np.sqrt(edges[:-1] * (edges[1:] - 1)) / spectrum.side
    if has_white_floor or keeps_growing or _is_a_walk(frequency, power, error):
        return False
    # Speech has stretches that are just like noise, but they are few.
    is_steady = spectrum.is_quiet.mean() > 0.45
    return bool(is_steady and _is_gaussian_signal(spectrum))


def _is_a_walk(frequency: FloatArray, power: FloatArray, error: FloatArray) -> bool:
    """Whether white noise and a random walk explain a spectrum.

    `frequency` is in cycles to a sample, and `error` is each `power`'s relative standard error.
    """
    terms = np.column_stack([np.ones(len(power)), np.sin(np.pi * frequency) ** -2])
    weighted = terms * (power.max() / (power * error))[:, None]
    inverse = np.linalg.pinv(weighted)
    white, walk = fit = inverse @ (1 / error)
    white_error, walk_error = np.linalg.norm(inverse, axis=1)
    misfit = np.mean((weighted @ fit - 1 / error) ** 2)
    return bool(misfit <= 3 and white >= -3 * white_error and walk >= 3 * walk_error)


def _is_gaussian_signal(spectrum: Spectrum) -> bool:
    """Jumps and beats have heavier tails than Gaussian noise, and tones are steadier."""
    margin = spectrum.side // 8
    kurtoses = np.concatenate([spectrum.moment(4, lag, margin=margin) for lag in (1, 2, 4, 8)])
    powers = spectrum.powers[spectrum.is_quiet, 0, LOWEST:]
    # This is 2 for Gaussian noise, and 1 for a tone.
    unsteadiness = np.mean(powers**2) / np.mean(powers.mean(axis=0) ** 2)
    return bool(kurtoses.min() > 2.1 and kurtoses.max() < 3.3 and 1.6 < unsteadiness < 2.4)
