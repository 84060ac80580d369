"""From the spectrum of quiet tiles to the covariance of the noise over the whole item."""

from itertools import combinations_with_replacement, pairwise

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.colours import OPPONENT
from denoisebench.noise import fourier
from denoisebench.noise.fourier import LOWEST
from denoisebench.noise.spectrum import Spectrum

_IMAGE_BANDS = (LOWEST, 3, 5, 8, 12, np.inf)
_LOUDEST = 6.0
"""How many times its power in the quiet tiles a camera's noise may have elsewhere."""
_MAX_GROWTH = 2.0


def noise_covariance(spectrum: Spectrum, *, is_uneven: bool) -> FloatArray:
    """The covariance, with the axes (*lag, colour, colour) and lag zero in the middle.

    Noise that `is_uneven` may be stronger in other tiles than in the quiet ones.
    """
    power = spectrum.power.copy()
    if spectrum.axes == 2:
        bands = np.array([spectrum.weights(*edges) for edges in pairwise(_IMAGE_BANDS)])
        if is_uneven:
            power = _with_louder_tiles(spectrum, bands)
        power[0] = _without_texture(power[0], spectrum.radius, bands)
    for plane in power:
        plane[spectrum.radius < LOWEST] = _lowest_frequencies(plane, spectrum)
    cross = _coherence(spectrum) * np.sqrt(power * power[:, None])
    covariance = fourier.covariance_of(cross, spectrum.side, spectrum.axes)
    return OPPONENT.T @ covariance @ OPPONENT if len(power) == 3 else covariance


def _with_louder_tiles(spectrum: Spectrum, bands: FloatArray) -> FloatArray:
    """The mean power of the quiet tiles, and of louder ones whose spectrum has the same shape.

    A camera's noise changes with brightness and colour, so the quietest tiles understate it.
    """
    loudness = (spectrum.powers / spectrum.power) @ bands.T  # by tile, plane and band
    coarse, fine = loudness[..., :2].mean(axis=2), loudness[..., 2:]
    brightness = np.column_stack([coarse[:, 0], fine[:, 0]])
    is_alike = brightness.max(axis=1) < np.minimum(2 * brightness.min(axis=1), _LOUDEST)
    # Colour differences hold little detail, and it shows at their coarse frequencies.
    is_plain = coarse < np.minimum(1.3 * fine[..., :2].mean(axis=2), _LOUDEST)
    is_plain[:, 0] = False
    is_noise = is_plain | (spectrum.is_quiet | is_alike)[:, None]
    return np.asarray(spectrum.powers.mean(axis=0, where=is_noise[..., None]))


def _without_texture(power: FloatArray, radius: FloatArray, bands: FloatArray) -> FloatArray:
    """Let the two lowest bands rise no more steeply than the spectrum does above them.

    Noise levels off towards low frequencies, where texture grows ever faster.
    """
    middles = bands @ radius
    rises = -np.diff(np.log(bands @ power))
    gaps = np.diff(middles)
    steepest = max(np.max(rises[2:] / gaps[2:]), 0)
    excess = np.maximum(rises[:2] - steepest * gaps[:2], 0)
    return np.asarray(power * np.exp(-np.interp(radius, middles[:3], [excess.sum(), excess[1], 0])))


def _lowest_frequencies(power: FloatArray, spectrum: Spectrum) -> FloatArray:
    """Continue a spectrum below `LOWEST`, as a Gaussian bell through the next octave."""
    pairs = combinations_with_replacement(fourier.frequencies(spectrum.side, spectrum.axes), 2)
    terms = np.column_stack([np.ones(len(power)), *(first * second for first, second in pairs)])
    is_near = (spectrum.radius >= LOWEST) & (spectrum.radius <= 2 * LOWEST)
    near = power[is_near]
    weights = np.sqrt(near / near.max())  # streaks have their power along one line
    fit = np.linalg.lstsq(terms[is_near] * weights[:, None], np.log(near) * weights)[0]
    continued = terms[spectrum.radius < LOWEST] @ fit
    return np.asarray(np.exp(np.minimum(continued, np.log(_MAX_GROWTH * near.max()))))


def _coherence(spectrum: Spectrum) -> fourier.ComplexArray:
    """How far each pair of planes moves together at each frequency, in the quiet tiles."""
    scaled = spectrum.coefficients[spectrum.is_quiet] / np.sqrt(spectrum.power)
    coherence: fourier.ComplexArray = np.einsum("tif,tjf->ijf", scaled, scaled.conj()) / len(scaled)
    next_octave = coherence.real @ spectrum.weights(LOWEST, 2 * LOWEST)
    coherence[..., spectrum.radius < LOWEST] = next_octave[..., None]
    return coherence
