"""Measuring an image's noise against its clean counterpart, where no formula describes it."""

import numpy as np

from denoisebench import FloatArray, NoiseModel

_MAX_LAG = 3  # demosaicing reaches two pixels, and JPEG adds little beyond
_MAX_PIXELS = 1 << 19
_LEVELS = 16
_SAMPLES_PER_LEVEL = 200


def measure_noise(clean: FloatArray, noisy: FloatArray) -> NoiseModel:
    """The deviation, variance curve and short-range correlation of `noisy − clean`."""
    error = noisy - clean
    sigma = float(np.sqrt(np.mean(error**2)))
    return NoiseModel(sigma, curve=_curve(clean, error), correlation=_correlation(error))


def _curve(clean: FloatArray, error: FloatArray) -> FloatArray | None:
    values = clean.ravel()
    counts, totals, powers = (
        np.histogram(values, _LEVELS, weights=weights)[0]
        for weights in (None, values, error.ravel() ** 2)
    )
    usable = counts >= _SAMPLES_PER_LEVEL
    return np.array([totals, powers])[:, usable] / counts[usable] if usable.sum() > 1 else None


def _correlation(error: FloatArray) -> FloatArray | None:
    side = 2 * _MAX_LAG + 1
    if min(error.shape[:2]) < 2 * side:
        return None
    windows = np.lib.stride_tricks.sliding_window_view(np.atleast_3d(error), (side, side), (0, 1))
    # An odd step meets every site of the Bayer mosaic and of JPEG's blocks.
    step = int(np.sqrt(error.shape[0] * error.shape[1] / _MAX_PIXELS)) | 1
    windows = windows[::step, ::step]
    middle = windows[..., _MAX_LAG, _MAX_LAG].reshape(-1, windows.shape[2])
    products = [
        middle.T @ windows[..., *lag].reshape(middle.shape) for lag in np.ndindex(side, side)
    ]
    covariance = np.reshape(products, (side, side, *products[0].shape))
    covariance += covariance[::-1, ::-1].swapaxes(2, 3)  # each pair, seen from its other end
    if not (variance := covariance[_MAX_LAG, _MAX_LAG].diagonal().mean()):
        return None
    return np.asarray(np.squeeze(covariance) / variance)
