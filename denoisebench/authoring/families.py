"""Clean data to check components on. None of it needs a network or a data set."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.data import Synthetic
from denoisebench.api.layouts import is_colour, spatial_axes
from denoisebench.api.traits import Layout
from denoisebench.components.component import Component
from denoisebench.components.registry import Registry
from denoisebench.evaluation.method import Method
from denoisebench.noise.model import NoiseModel

Shape = tuple[int, ...]

USUAL: dict[Layout, Shape] = {
    "signal": (1024,),
    "gray": (64, 64),
    "colour": (64, 64, 3),
    "volume": (24, 24, 24),
}
LARGE: dict[Layout, Shape] = USUAL | {"gray": (192, 192), "colour": (192, 192, 3)}
"""For a component that skips the usual sizes, as one that works at several scales may."""
ODD: dict[Layout, Shape] = {
    "signal": (101,),
    "gray": (33, 47),
    "colour": (33, 47, 3),
    "volume": (11, 17, 23),
}
TINY: dict[Layout, list[Shape]] = {
    "signal": [(2,), (1,)],
    "gray": [(3, 3), (1, 1)],
    "colour": [(3, 3, 3), (1, 1, 3)],
    "volume": [(2, 2, 2), (1, 1, 1)],
}


class Family(NamedTuple):
    """Clean items of one sort, of the usual shape for their layout."""

    draw: Callable[[np.random.Generator], FloatArray]
    layout: Layout
    data_range: tuple[float, float] | None
    model: object


def plain_families(layout: Layout, model: object, *, is_large: bool = False) -> list[Family]:
    """Three families, so that a denoiser made for any one of them can show its worth."""
    shape = (LARGE if is_large else USUAL)[layout]
    return [
        Family(partial(draw, shape), layout, (0.0, 1.0), model)
        for draw in (_steps, _smooth, _spikes)
    ]


def modelled_families(registry: Registry) -> Iterator[tuple[str, Family]]:
    """The signals of each installed synthetic source that has a probability model."""
    for listing in registry.listings("source"):
        made = None
        with suppress(Exception):  # Another plugin's fault says nothing about this one.
            source = Component.find("source", listing.name, Path.cwd(), registry).load()
            # Calling a source of any other sort might start a download.
            if {"length", "count"} <= source.parameters.keys():
                made = Method.of(source, {"length": USUAL["signal"][0]}).bind(None, 0)()
        if isinstance(made, Synthetic) and made.model is not None:
            yield listing.name, Family(made.draw, "signal", made.data_range, made.model)


def _smooth(shape: Shape, rng: np.random.Generator) -> FloatArray:
    """A few slow waves, from 0.1 to 0.9. Colour channels differ by a tint, as in a photograph."""
    grid = np.indices(shape[: len(spatial_axes(shape))]) / shape[0]
    waves = sum(
        np.cos(np.tensordot(rng.normal(0, 6, len(grid)), grid, 1) + rng.uniform(0, 2 * np.pi))
        for _ in range(5)
    )
    field: FloatArray = 0.1 + 0.8 * (waves - np.min(waves)) / np.ptp(waves)
    return field[..., None] * rng.uniform(0.6, 1, 3) if is_colour(shape) else field


def _steps(shape: Shape, rng: np.random.Generator) -> FloatArray:
    return 0.125 + np.floor(4 * _smooth(shape, rng)) / 4


def _spikes(shape: Shape, rng: np.random.Generator) -> FloatArray:
    return np.where(rng.random(shape) < 0.05, rng.uniform(0.5, 1, shape), 0.0)


def noise_models(clean: FloatArray, sigma: float) -> Iterator[NoiseModel]:
    """One model of each kind that a denoiser of this item may be told of."""
    yield NoiseModel(sigma, photon=sigma**2, read_noise=sigma / 2)
    yield NoiseModel(sigma, curve=np.array([[0, 1], [sigma**2 / 2, sigma**2 * 2]]))
    yield NoiseModel(sigma, impulses=0.01, read_noise=sigma / 2)
    lags = np.array([0.3, 1, 0.3])
    factors = [lags, lags, np.eye(3)] if is_colour(clean.shape) else [lags] * min(clean.ndim, 2)
    yield NoiseModel(sigma, correlation=reduce(np.multiply.outer, factors))
