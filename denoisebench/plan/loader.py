"""Calling a source and bringing its items to one form, in whichever process its code may run."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_item
from denoisebench.api.data import Dataset, Noisy, Pair, Synthetic
from denoisebench.api.errors import InputError
from denoisebench.api.layouts import arranged, layout_of
from denoisebench.api.text import as_text
from denoisebench.cache.keys import state_key
from denoisebench.components.params import check_params
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Item
from denoisebench.evaluation.seeds import generator_for
from denoisebench.plan.channels import split_channels
from denoisebench.processes.watch import WATCH, Phase
from denoisebench.suite.entry import Entry
from denoisebench.suite.importing import as_imported

MAX_ITEMS = 2_000_000
_BATCH_BYTES = 2**20


class Loader:
    """What a source returned. Its methods give plain data, which can go to another process."""

    def __init__(self, entry: Entry, folder: Path, seed: int) -> None:
        component = as_imported(entry.component)
        self._name, self._scope = entry.name, component.code.scope
        values = check_params(component, entry.params, folder).or_raise()
        made = Method.of(component, values).bind(None, seed)()
        if isinstance(made, Mapping):
            made = Dataset(list(made), made.__getitem__)
        if not isinstance(made, Dataset | Synthetic):
            raise InputError(
                f"the source {entry.name} returned {type(made).__name__}; "
                "it must return a mapping of names to arrays, a Dataset or a Synthetic"
            )
        if isinstance(made, Dataset):
            with self._scope:
                made = split_channels(made)
        self._data: Dataset | Synthetic = made
        count = made.count if isinstance(made, Synthetic) else len(made.names)
        if not 0 < count <= MAX_ITEMS:
            raise InputError(f"{entry.name} has {count:,} items; it may have 1 to {MAX_ITEMS:,}")
        given = made.names if isinstance(made, Dataset) else range(count)
        self._given = {as_text(name): name for name in given}
        if len(self._given) < count:
            raise InputError(f"the source {entry.name} has two items of the same name")

    def contents(self) -> tuple[list[str], bool, list[str], list[str]]:
        """Its items' names, whether it is synthetic, its `score_only` items, and its notes."""
        if isinstance(data := self._data, Synthetic):
            return list(self._given), True, [], []
        return (
            list(self._given),
            False,
            [*map(as_text, data.score_only)],
            [*map(as_text, data.notes)],
        )

    def model(self) -> tuple[bytes, str | None]:
        """Its model, pickled, and a key of the values in that."""
        model = self._data.model
        return (b"", "") if model is None else (cloudpickle.dumps(model), state_key(model))

    def items(self, seeds: Mapping[str, int]) -> list[Item]:
        """The first few of some items: small ones go together, as each exchange takes time."""
        items, room = list[Item](), _BATCH_BYTES
        for name, seed in seeds.items():
            WATCH.step(Phase.SETUP)
            try:
                items.append(self._item(name, seed))
            except Exception:
                if not items:
                    raise
                break  # It will come first in the next batch.
            if (room := room - items[-1].nbytes) < 0:
                break
        return items

    def _item(self, name: str, seed: int) -> Item:
        """Load an item, or draw it from this seed. Its layout is settled here."""
        with self._scope:
            if isinstance(self._data, Dataset):
                loaded = self._data.load(cast(str, self._given[name]))
            else:
                loaded = self._data.draw(generator_for(seed)())
        try:
            item = _as_item(name, loaded, self._data)
            return item._replace(sample_rate=_sample_rate(self._given.get(name), self._data))
        except (ValueError, TypeError) as error:
            raise InputError(f"the item {name!r} of {self._name}: {error}") from None


def _sample_rate(name: Any, source: Dataset | Synthetic) -> float | None:
    rates = source.sample_rate
    rate = rates.get(name) if isinstance(rates, Mapping) else rates
    if rate is not None and not 0 < rate < math.inf:
        raise InputError(f"its sample_rate must be finite and above 0, not {rate}")
    return rate


def _as_item(name: str, loaded: ArrayLike | Pair | Noisy, source: Dataset | Synthetic) -> Item:
    match loaded:
        case Pair(given, noisy, sigma):
            others: Sequence[ArrayLike] = [noisy]
        case Noisy(given, others, sigma):
            if sigma == 0:
                raise InputError("its sigma must be above 0")
        case _:
            given, others, sigma = np.asarray(loaded), [], None
    values = as_item(given)
    stated = source.layout.get(name) if isinstance(source.layout, Mapping) else source.layout
    layout, declared = layout_of(values.shape, stated), source.data_range
    low, high = declared or (0.0, 1.0)
    if not -math.inf < low < high < math.inf:
        raise InputError(f"the data range {declared} must run from a low to a high value")
    is_image = layout != "signal"

    def scaled(array: FloatArray) -> FloatArray:
        """Always a copy, since a source may load every item into the same buffer."""
        array = arranged(array, layout)
        return (array - low) / (high - low) if is_image and (low, high) != (0, 1) else array.copy()

    data_range = (0.0, 1.0) if is_image else declared and (float(low), float(high))
    margin = 2 if isinstance(loaded, Noisy) else 0.5
    if is_image and declared is None and (values.min() < -margin or values.max() > 1 + margin):
        raise InputError(
            f"its values run from {values.min():g} to {values.max():g}; "
            "scale images to lie from 0 to 1, or declare the source's `data_range`"
        )
    takes = [as_item(other) for other in others]
    if odd := [take.shape for take in takes if take.shape != values.shape]:
        first, second = ("clean", "noisy") if isinstance(loaded, Pair) else ("once", "again")
        raise InputError(f"it has the shape {values.shape} {first} and {odd[0]} {second}")
    if sigma is not None:
        if not 0 <= sigma < math.inf:
            raise InputError(f"its sigma must be finite and not negative, not {sigma}")
        sigma /= high - low if is_image else 1
    values, *takes = map(scaled, [values, *takes])
    if isinstance(loaded, Noisy):
        return Item(name, None, layout, data_range, values, sigma, captures=tuple(takes))
    return Item(name, values, layout, data_range, takes[0] if takes else None, sigma)
