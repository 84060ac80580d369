"""Average samples in bins, and spread the averages out again."""

import numpy as np
from scipy.interpolate import make_interp_spline

from denoisebench.api.arrays import FloatArray
from denoisebench.api.layouts import spatial_axes


def bin_means(y: FloatArray, width: int) -> FloatArray:
    """The mean of each bin of `width` samples along every spatial axis."""
    for axis in spatial_axes(y.shape):
        edges = _edges(y.shape[axis], width)
        sums = np.add.reduceat(y, edges[:-1], axis=axis)
        y = sums / _along(axis, np.diff(edges), y.ndim)
    return y


def unbin(means: FloatArray, width: int, shape: tuple[int, ...]) -> FloatArray:
    """A smooth array of this shape whose `bin_means` are `means`. It takes three bins a side."""
    for axis in spatial_axes(shape):
        edges = _edges(shape[axis], width)
        sums = means * _along(axis, np.diff(edges), means.ndim)
        # A spline through the running total keeps the sum of every bin.
        totals = np.cumulative_sum(sums, axis=axis, include_initial=True)
        spline = make_interp_spline(edges, totals, axis=axis)
        means = np.diff(spline(np.arange(shape[axis] + 1)), axis=axis)
    return np.ascontiguousarray(means)


def _edges(length: int, width: int) -> np.ndarray:
    """The last bin takes in the samples that are left over."""
    return np.append(np.arange(length // width) * width, length)


def _along(axis: int, values: np.ndarray, dimensions: int) -> np.ndarray:
    return values.reshape(-1, *[1] * (dimensions - axis - 1))
