"""Estimating noise that is correlated between neighbouring samples."""

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.noise.covariance import noise_covariance
from denoisebench.noise.image_evidence import noise_share_in_image
from denoisebench.noise.model import NoiseModel
from denoisebench.noise.signal_evidence import signal_shows_correlation
from denoisebench.noise.spectrum import Spectrum
from denoisebench.noise.survey import Survey, preferring
from denoisebench.noise.tiles import share_in_each

_IMAGE_SIDE = 32
_MAX_TILES = 1000
_LEAST_TILES = 24
_BLANK_SHARE = 0.6  # of a tile's samples that equal their neighbour


def correlated_noise(survey: Survey) -> NoiseModel | None:
    """The model of correlated noise, if the data shows such noise."""
    tiles = _noisy_tiles(survey)
    if len(tiles) < _LEAST_TILES:
        return None
    spectrum = Spectrum(tiles)
    if survey.axes == 1:
        share = float(signal_shows_correlation(spectrum))
    else:
        share = noise_share_in_image(survey, spectrum)
    if not share:
        return None
    # A quantised image is taken for a photograph.
    covariance = noise_covariance(spectrum, is_uneven=survey.levels.step > 0)
    variance = float(covariance[(spectrum.side // 2,) * survey.axes].diagonal().mean())
    return NoiseModel((share * variance) ** 0.5, correlation=np.squeeze(covariance) / variance)


def _noisy_tiles(survey: Survey) -> FloatArray:
    """Tiles that overlap, less those whose noise a mask or clipping has taken."""
    side = _IMAGE_SIDE
    if survey.axes == 1:
        side = 64 if len(survey.y) < 2048 else 128 if len(survey.y) < 32_768 else 256
    tiles = survey.cut(side, limit=_MAX_TILES, least_step=side // 3 if survey.axes == 1 else 7)
    is_noisy = share_in_each(np.diff(tiles.sum(axis=1)) == 0) < _BLANK_SHARE
    return tiles[preferring(~survey.levels.are_clipped(tiles), among=is_noisy)]
