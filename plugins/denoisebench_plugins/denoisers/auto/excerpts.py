"""A few parts of a large input that can stand for the whole."""

import numpy as np

from denoisebench import FloatArray, spatial_axes

_COUNT = 6
_SIDES = {1: 4096, 2: 104, 3: 24}
_MOST_READ = 2**23
"""Samples, when looking for busy parts of an image."""


def excerpts(y: FloatArray) -> list[tuple[FloatArray, float]]:
    """Parts of `y`, each with the share of the whole that it stands for.

    Half of them are drawn towards busy places, so that a few events in a long quiet recording, or
    a small object on a plain ground, are not missed. Their shares make up for that.
    """
    axes = spatial_axes(y.shape)
    sides = _sides([y.shape[axis] for axis in axes])
    if np.prod(y.shape[: len(axes)]) <= (_COUNT + 1) * np.prod(sides):
        return [(y, 1.0)]
    starts = [
        np.linspace(0, y.shape[axis] - side, -(-y.shape[axis] // side)).astype(int)
        for axis, side in zip(axes, sides, strict=True)
    ]
    corners = np.stack(np.meshgrid(*starts, indexing="ij"), axis=-1).reshape(-1, len(axes))
    parts = [y[*map(slice, corner, corner + sides)] for corner in corners]
    step = 1 if len(axes) == 1 else min(y.size // _MOST_READ + 1, 4)
    activity = np.array([_activity(part[::step]) for part in parts])
    excess = np.maximum(activity - np.median(activity), 0) + np.finfo(float).tiny
    chances = (1 / len(parts) + excess / excess.sum()) / 2
    order = np.argsort(activity, kind="stable")
    drawn = order[np.cumsum(chances[order]).searchsorted((np.arange(_COUNT) + 0.5) / _COUNT)]
    indices, times = np.unique(drawn, return_counts=True)
    shares = times / chances[indices]
    return [
        (np.ascontiguousarray(parts[index]), float(share))
        for index, share in zip(indices, shares / shares.sum(), strict=True)
    ]


def _sides(shape: list[int]) -> list[int]:
    """As near a square or a cube as the shape allows."""
    samples, sides = float(_SIDES[len(shape)] ** len(shape)), shape.copy()
    for left, axis in zip(range(len(shape), 0, -1), np.argsort(shape), strict=True):
        sides[axis] = min(shape[axis], round(samples ** (1 / left)))
        samples /= sides[axis]
    return sides


def _activity(part: FloatArray) -> float:
    """The power of the steps between neighbours, which smoothing would wear down."""
    along = min(part.ndim - 1, 1)
    steps = np.diff(part, axis=along).ravel()
    return float(np.einsum("i,i", steps, steps))
