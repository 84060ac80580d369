"""Making an item of each channel, where a source gives several signals in one array."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray
from denoisebench.api.data import Dataset, Noisy, Pair


def split_channels(source: Dataset) -> Dataset:
    """If it declares signals and its first item is a matrix, the same data channel by channel.

    The samples run along the longer axis, or down the columns of a square.
    """
    load = lru_cache(maxsize=1)(source.load)
    if source.layout != "signal" or not source.names or len(_shape(load(source.names[0]))) != 2:
        return source
    places: dict[str, tuple[str, int | None]] = {}
    for name in source.names:
        if len(shape := _shape(load(name))) == 2:
            places |= {f"{name}:channel {at + 1}": (name, at) for at in range(min(shape))}
        else:
            places[name] = name, None

    def load_channel(name: str) -> FloatArray | Pair | Noisy:
        whole, at = places[name]
        return load(whole) if at is None else _mapped(load(whole), lambda each: _channel(each, at))

    rates = source.sample_rate
    if isinstance(rates, Mapping):
        rates = {name: rates[whole] for name, (whole, _) in places.items() if whole in rates}
    score_only = [name for name, (whole, _) in places.items() if whole in source.score_only]
    return replace(
        source, names=list(places), load=load_channel, score_only=score_only, sample_rate=rates
    )


def _shape(item: FloatArray | Pair | Noisy) -> tuple[int, ...]:
    if isinstance(item, Pair):
        return np.shape(item.clean)
    return np.shape(item.values if isinstance(item, Noisy) else item)


def _channel(values: ArrayLike, at: int) -> FloatArray:
    matrix = np.asarray(values)
    return np.asarray(matrix[at] if len(matrix) < matrix.shape[-1] else matrix[..., at])


def _mapped(
    item: FloatArray | Pair | Noisy, change: Callable[[ArrayLike], FloatArray]
) -> FloatArray | Pair | Noisy:
    if isinstance(item, Pair):
        return replace(item, clean=change(item.clean), noisy=change(item.noisy))
    if isinstance(item, Noisy):
        return replace(item, values=change(item.values), captures=[*map(change, item.captures)])
    return change(item)
