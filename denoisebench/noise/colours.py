"""Noise that is white from pixel to pixel, but unequal or shared between the colours."""

from dataclasses import replace

import numpy as np

from denoisebench.noise.model import NoiseModel
from denoisebench.noise.patches import Patches, detail_of
from denoisebench.noise.survey import Survey

_LEAST_TILES = 200
_LEAST_RATIO = 2.0  # of the variances along the noisiest and the quietest mixture of colours
_WHITE_SHARE = 0.08


def with_colours(model: NoiseModel, survey: Survey) -> NoiseModel:
    """The model with a correlation between colours, if the data shows one."""
    if survey.y.ndim != 3 or len(brightness := survey.planes[0]) < _LEAST_TILES:
        return model
    # Texture is shared between the colours too, so brightness must be seen without any.
    quiet = brightness.quiet()
    if quiet.share < _WHITE_SHARE or not model.sigma:
        return model
    tiles = survey.tiles[~survey.levels.are_clipped(survey.tiles)]
    textures = Patches.of(tiles.sum(axis=1, keepdims=True) / np.sqrt(3)).texture
    tiles = tiles[(textures <= quiet.variance) & (textures > 0)]
    if len(tiles) < _LEAST_TILES:
        return model
    variances = model.variance_at(tiles.mean(axis=(2, 3))) + 1e-6 * model.sigma**2
    detail = detail_of(tiles) / np.sqrt(variances)[..., None]
    covariance = np.einsum("tik,tjk->ij", detail, detail) / detail[:, 0].size
    least, *_, most = np.linalg.eigvalsh(covariance)
    is_rounding = most * model.sigma**2 < survey.levels.step**2
    if most <= _LEAST_RATIO * least or is_rounding:
        return model
    level = covariance.diagonal().mean()
    sigma = model.sigma * (1 if model.depends_on_signal else float(np.sqrt(level)))
    return replace(model, sigma=sigma, correlation=covariance[None, None] / level)
