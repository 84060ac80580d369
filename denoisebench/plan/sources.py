"""An opened source: its items by name, checked and brought to one form."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_item, checksum, digest, layout_of
from denoisebench.api.data import Dataset, Pair, Synthetic
from denoisebench.api.errors import InputError
from denoisebench.api.text import as_text
from denoisebench.api.traits import Layout
from denoisebench.components.params import check_params
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Item
from denoisebench.evaluation.seeds import generator_for, seed_of
from denoisebench.noise.estimate import estimate_sigma
from denoisebench.suite.entry import Entry

MAX_ITEMS = 2_000_000

_KEPT_BYTES = 2**25


class Summary(NamedTuple):
    """What planning needs to know of an item, so that the item itself need not stay in memory."""

    shape: tuple[int, ...]
    layout: Layout
    sha256: str
    checksum: float
    root_mean_square: float
    data_range: tuple[float, float] | None
    real_sigma: float | None
    real_noisy: str | None
    """The hash of the noisy version that it came with."""

    @classmethod
    def of(cls, item: Item) -> "Summary":
        clean, flat = item.clean, item.clean.ravel()
        size = math.sqrt(np.vdot(flat, flat) / flat.size)
        noisy = None if item.noisy is None else digest(item.noisy)
        hashes = digest(clean), checksum(clean)
        return cls(clean.shape, item.layout, *hashes, size, item.data_range, item.sigma, noisy)


class Source:
    """A source that has been called, and whose items can now be loaded by name."""

    def __init__(self, entry: Entry, folder: Path, seed: int, purpose: str = "score") -> None:
        """Synthetic items drawn for one `purpose` are independent of those drawn for another."""
        self.entry, self.name, self.seed, self.purpose = entry, entry.name, seed, purpose
        self._kept: dict[str, Item] = {}
        self._room = _KEPT_BYTES
        with self._blamed():
            values = check_params(entry.component, entry.params, folder).or_raise()
            made = Method.of(entry.component, values).bind(
                None, seed_of(seed, purpose, self.name)
            )()
        if isinstance(made, Mapping):
            made = Dataset(list(made), made.__getitem__)
        if not isinstance(made, Dataset | Synthetic):
            raise InputError(
                f"the source {entry.name} returned {type(made).__name__}; "
                "it must return a mapping of names to arrays, a Dataset or a Synthetic"
            )
        self.data: Dataset | Synthetic = made
        with self._blamed():
            count = made.count if isinstance(made, Synthetic) else len(made.names)
            if not 0 < count <= MAX_ITEMS:
                raise InputError(
                    f"{entry.name} has {count:,} items; it may have 1 to {MAX_ITEMS:,}"
                )
            given = made.names if isinstance(made, Dataset) else ()
            self._given = {as_text(name): name for name in given}
            self.names: Sequence[str] = list(self._given or map(str, range(count)))
        if len(self.names) < count:
            raise InputError(f"the source {entry.name} has two items of the same name")

    @property
    def is_synthetic(self) -> bool:
        return isinstance(self.data, Synthetic)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """Load each item once, so that a bad one is refused before any work."""
        summaries, faults = {}, []
        for name in self.names:
            try:
                item = self.load(name)
            except InputError as error:
                faults.append(error)
                if len(faults) == 10 or self.is_synthetic or type(error) is not InputError:
                    break
                continue
            summaries[name] = Summary.of(item)
            self._room -= item.clean.nbytes * (1 if item.noisy is None else 2)
            if self._room > 0:
                self._kept[name] = item
        if faults:
            raise type(faults[-1])("\n  ".join(map(str, faults))) from faults[-1]
        if len({item.real_noisy is None for item in summaries.values()}) > 1:
            raise InputError(f"the source {self.name} mixes pairs with items that are only clean")
        return summaries

    @cached_property
    def has_real_noise(self) -> bool:
        return self.summaries[self.names[0]].real_noisy is not None

    def names_for(self, denoiser: Entry) -> list[str]:
        """The items whose layout a denoiser accepts."""
        accepts = denoiser.component.traits.accepts
        return [name for name, item in self.summaries.items() if item.layout in accepts]

    def item(self, name: str) -> Item:
        """An item that `summaries` describes."""
        if name in self._kept:
            return self._kept[name]
        item = self.load(name)
        if Summary.of(item) != self.summaries[name]:
            raise InputError(f"the item {name!r} of {self.name} changed during the run")
        return item

    def load(self, name: str, purpose: str | None = None) -> Item:
        with self._blamed(), self.entry.component.code.scope:
            if isinstance(self.data, Dataset):
                loaded = self.data.load(self._given[name])
            else:
                seed = seed_of(self.seed, purpose or self.purpose, self.name, name)
                loaded = self.data.draw(generator_for(seed)())
        try:
            return _as_item(name, loaded, self.data)
        except (ValueError, TypeError) as error:
            raise InputError(f"the item {name!r} of {self.name}: {error}") from None

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"the source {self.name}: {type(error).__name__}: {error}") from error


def unscored(source: Source, names: Iterable[str], scored: Source | None) -> Iterator[Item]:
    """The named items, less any that is scored, whether as the same array or in another form."""
    barred = set(source.data.score_only) if isinstance(source.data, Dataset) else set()
    if scored is not None and not source.is_synthetic and _origin(source) == _origin(scored):
        barred.update(scored.names)
    hashes = {summary.sha256 for summary in scored.summaries.values()} if scored else set()
    items = (source.load(name) for name in names if name not in barred)
    usable = (item for item in items if digest(item.clean) not in hashes)
    if (first := next(usable, None)) is None:
        raise InputError(
            f"every item of {source.name} is also scored, going by its name or its values, "
            "so none can be learned from"
        )
    yield first
    yield from usable


def _origin(source: Source) -> tuple[object, set[Path]]:
    return source.entry.component.target, {path.resolve() for path in source.entry.paths}


def _as_item(name: str, loaded: ArrayLike | Pair, source: Dataset | Synthetic) -> Item:
    clean = as_item(loaded.clean if isinstance(loaded, Pair) else loaded)
    layout, declared = layout_of(clean.shape, source.layout), source.data_range
    low, high = declared or (0.0, 1.0)
    if not -math.inf < low < high < math.inf:
        raise InputError(f"the data range {declared} must run from a low to a high value")
    is_image = layout != "signal"

    def scaled(array: FloatArray) -> FloatArray:
        """Always a copy, since a source may load every item into the same buffer."""
        return (array - low) / (high - low) if is_image and (low, high) != (0, 1) else array.copy()

    data_range = (0.0, 1.0) if is_image else declared and (float(low), float(high))
    if is_image and declared is None and (clean.min() < -0.5 or clean.max() > 1.5):
        raise InputError(
            f"its values run from {clean.min():g} to {clean.max():g}; "
            "scale images to lie from 0 to 1, or declare the source's `data_range`"
        )
    if not isinstance(loaded, Pair):
        return Item(name, scaled(clean), layout, data_range)
    noisy = scaled(as_item(loaded.noisy))
    if noisy.shape != clean.shape:
        raise InputError(f"it has the shape {clean.shape} clean and {noisy.shape} noisy")
    if loaded.sigma is not None and not 0 <= loaded.sigma < math.inf:
        raise InputError(f"its sigma must be finite and not negative, not {loaded.sigma}")
    unit = high - low if is_image else 1
    sigma = estimate_sigma(noisy) if loaded.sigma is None else loaded.sigma / unit
    return Item(name, scaled(clean), layout, data_range, noisy, sigma)
