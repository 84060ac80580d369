"""Fourier transforms of windowed tiles, and the way from a spectrum back to a correlation."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench.api.arrays import FloatArray

ComplexArray: TypeAlias = NDArray[np.complex128]

LOWEST = 2
"""The fewest cycles to a tile that its transform measures. Fewer go with its mean and slope."""


def hann(side: int, axes: int) -> FloatArray:
    """The Hann window, scaled so that white noise keeps its variance at each frequency."""
    line = np.sin(np.pi * (np.arange(side) + 0.5) / side) ** 2
    line /= np.linalg.norm(line)
    return line if axes == 1 else np.outer(line, line)


def frequencies(side: int, axes: int) -> FloatArray:
    """Each coefficient's frequency in cycles to a tile, with the axes (axis, coefficient)."""
    lines = [np.fft.fftfreq(side, 1 / side)] * (axes - 1) + [np.fft.rfftfreq(side, 1 / side)]
    return np.reshape(np.meshgrid(*lines, indexing="ij"), (axes, -1))


def transform(tiles: FloatArray) -> ComplexArray:
    """Transform tiles less their means and slopes. The axes are (tile, plane, coefficient)."""
    side, axes = tiles.shape[-1], tiles.ndim - 2
    window = hann(side, axes).ravel()
    trends = np.vstack([np.ones(window.size), *np.indices([side] * axes).reshape(axes, -1)])
    samples = tiles.reshape(-1, window.size)
    weights = np.linalg.solve((trends * window) @ trends.T, trends * window)
    windowed = ((samples - samples @ weights.T @ trends) * window).reshape(tiles.shape)
    return np.fft.rfftn(windowed, axes=range(-axes, 0)).reshape(*tiles.shape[:2], -1)


def invert(coefficients: ComplexArray | FloatArray, side: int, axes: int) -> FloatArray:
    """The inverse transform of the last axis, which becomes one axis or two."""
    shaped = coefficients.reshape(*coefficients.shape[:-1], *[side] * (axes - 1), -1)
    return np.fft.irfftn(shaped, [side] * axes, range(-axes, 0))


def covariance_of(spectrum: ComplexArray, side: int, axes: int) -> FloatArray:
    """Turn (plane, plane, coefficient) into (*lag, plane, plane), with lag zero in the middle."""
    lags = tuple(range(axes))
    periodic = np.moveaxis(invert(spectrum.conj(), side, axes), (0, 1), (-2, -1))
    # The greatest lag is both positive and negative, so each of the two gets half of it.
    covariance = np.pad(np.fft.fftshift(periodic, lags), [(0, 1)] * axes + [(0, 0)] * 2, "wrap")
    for axis in lags:
        np.moveaxis(covariance, axis, 0)[[0, -1]] /= 2
    return covariance
