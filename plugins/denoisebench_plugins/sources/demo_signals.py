"""The four test signals of the wavelet literature."""

from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from denoisebench import Dataset, FloatArray, component
from denoisebench_plugins.support.datasets.choosing import Items, choose
from denoisebench_plugins.support.datasets.synthetic import MAX_LENGTH, Scale

_NAMES = ["blocks", "bumps", "heavisine", "doppler"]


@component(
    citation="D. L. Donoho and I. M. Johnstone, “Ideal spatial adaptation by wavelet shrinkage”, "
    "Biometrika 81(3), 1994."
)
def demo_signals(
    *,
    items: Items = None,
    length: Annotated[int, Field(ge=8, le=MAX_LENGTH)] = 2048,
    deviation: Scale | None = None,
) -> Dataset:
    """Donoho and Johnstone's Blocks, Bumps, HeaviSine and Doppler, as PyWavelets makes them.

    Args:
        items: Any of `blocks`, `bumps`, `heavisine` and `doppler`; by default, all four.
        length: Samples in each signal.
        deviation: Scale each signal to this standard deviation. The paper has 7, with σ = 1.
    """
    return Dataset(choose(items, _NAMES), partial(_load, length, deviation), layout="signal")


def _load(length: int, deviation: float | None, name: str) -> FloatArray:
    from pywt.data import demo_signal

    # At some lengths, rounding in PyWavelets' time axis adds a sample, or puts the last one just
    # past t = 1. Doppler, which is 0 at t = 1, is then the root of a negative number.
    with np.errstate(invalid="ignore"):
        signal = np.nan_to_num(demo_signal(name, length)[:length])
    return np.asarray(signal if deviation is None else signal * (deviation / signal.std()))
