"""An opened source, as the runner sees it: its items by name, each loaded once to check it."""

import math
import statistics
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from denoisebench.api.arrays import FloatArray, checksum, digest
from denoisebench.api.errors import InputError
from denoisebench.api.traits import Layout
from denoisebench.cache.keys import joint_key, params_key
from denoisebench.components.params import is_plain
from denoisebench.evaluation.sample import Item
from denoisebench.evaluation.seeds import seed_of
from denoisebench.plan.loader import Loader
from denoisebench.plan.own_noise import ITEMS_TO_CHECK, plain_sigma
from denoisebench.processes.hosts import Hosts, blamed
from denoisebench.suite.entry import Entry

_KEPT_BYTES = 2**25
_BATCH_ITEMS = 128


class Summary(NamedTuple):
    """What planning needs to know of an item, so that the item itself need not stay in memory."""

    shape: tuple[int, ...]
    layout: Layout
    sha256: str
    checksum: float
    root_mean_square: float
    mean: float
    greatest: float
    data_range: tuple[float, float] | None
    real_sigma: float | None
    """The deviation of the noise that it came with: as its source states it, or as measured."""
    real_noisy: str | None
    """The hash of the noisy versions that it came with."""
    sample_rate: float | None
    has_clean: bool
    """If not, the figures above are of its noisy data, and a σ of 0 is yet to be estimated."""

    @classmethod
    def of(cls, item: Item) -> "Summary":
        clean, sigma, noisy = item.values, item.sigma, None
        if item.noisy is not None:
            sigma = _root_mean_square(item.noisy - clean) if sigma is None else sigma
            noisy = "".join(map(digest, [item.noisy, *item.captures]))
        sizes = _root_mean_square(clean), float(clean.mean()), float(clean.max())
        hashes = digest(clean), checksum(clean)
        facts = item.data_range, sigma, noisy, item.sample_rate, item.clean is not None
        return cls._make((clean.shape, item.layout, *hashes, *sizes, *facts))


def _root_mean_square(array: FloatArray) -> float:
    return math.sqrt(np.vdot(array, array) / array.size)


class Source:
    """A source that has been called, and whose items can now be loaded by name."""

    def __init__(
        self,
        entry: Entry,
        folder: Path,
        seed: int,
        purpose: str = "score",
        hosts: Hosts | None = None,
    ) -> None:
        """Synthetic items drawn for one `purpose` are independent of those drawn for another."""
        self.entry, self.name, self.seed, self.purpose = entry, entry.name, seed, purpose
        self._kept: dict[str, Item] = {}
        self._own_sigmas: list[float] = []
        self._room, self._culprit = _KEPT_BYTES, f"the source {entry.name}"
        opening = entry, folder, seed_of(seed, purpose, self.name)
        is_callers = entry.component.handle or not is_plain(entry.params)
        with blamed(self._culprit):
            if hosts is None or entry.is_built_in or is_callers:
                self._loader = Loader(*opening)
            else:
                self._loader = hosts.make(entry.component.identity, Loader, *opening)
            self.names, self.is_synthetic, self.score_only, self.notes = self._loader.contents()

    @cached_property
    def model(self) -> tuple[bytes, str | None]:
        """Its probability model, pickled, and the key of that. It is empty if there is none."""
        with blamed(f"the model of {self.name}, which must be picklable"):
            pickled, state = self._loader.model()
        # How many items there are has no bearing on the model of each.
        params = {name: value for name, value in self.entry.params.items() if name != "count"}
        return pickled, joint_key(self.entry.fingerprint.key, params_key(params), state)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        """Load each item once, so that a bad one is refused before any work."""
        summaries, faults = dict[str, Summary](), list[InputError]()
        while (done := len(summaries) + len(faults)) < len(self.names):
            try:
                for item in self.load(self.names[done:]):
                    summaries[item.name] = Summary.of(item)
                    if self.entry.paths and item.noisy is None and len(summaries) <= ITEMS_TO_CHECK:
                        self._own_sigmas.append(plain_sigma(item))
                    self._room -= item.nbytes
                    if self._room > 0:
                        self._kept[item.name] = item
            except InputError as error:
                faults.append(error)
                if len(faults) == 10 or self.is_synthetic or type(error) is not InputError:
                    break
        if faults:
            raise type(faults[-1])("\n  ".join(dict.fromkeys(map(str, faults)))) from faults[-1]
        if len({item.has_clean for item in summaries.values()}) > 1:
            raise InputError(f"the source {self.name} has clean data for only some of its items")
        if len({item.real_noisy is None for item in summaries.values()}) > 1:
            raise InputError(f"the source {self.name} mixes pairs with items that are only clean")
        return summaries

    @cached_property
    def has_real_noise(self) -> bool:
        return self.summaries[self.names[0]].real_noisy is not None

    @property
    def has_clean(self) -> bool:
        return self.summaries[self.names[0]].has_clean

    @property
    def own_sigma(self) -> float:
        """The noise that the first few of a user's clean files plainly have; otherwise 0."""
        return statistics.median_low(self._own_sigmas or [0.0])

    def names_for(self, denoiser: Entry) -> list[str]:
        """The items whose layout a denoiser accepts."""
        accepts = denoiser.traits.accepts
        return [name for name, item in self.summaries.items() if item.layout in accepts]

    def item(self, name: str) -> Item:
        """An item that `summaries` describes."""
        if name in self._kept:
            return self._kept[name]
        (item,) = self.load([name])
        if Summary.of(item) != self.summaries[name]:
            raise InputError(f"the item {name!r} of {self.name} changed during the run")
        return item

    def load(self, names: Iterable[str], purpose: str | None = None) -> Iterator[Item]:
        """Load any items. A synthetic source has as many for each purpose as are asked for."""
        where, size = (self.seed, purpose or self.purpose, self.name), 1
        seeded, seeds = ((name, seed_of(*where, name)) for name in names), dict[str, int]()
        # Batches grow, so that a caller who stops early has wasted little.
        while seeds := seeds | dict(islice(seeded, size - len(seeds))):
            with blamed(self._culprit):
                items = self._loader.items(seeds)
            size = min(2 * size, _BATCH_ITEMS)
            for item in items:
                del seeds[item.name]
                yield item


def unscored(source: Source, names: Iterable[str], scored: Source | None) -> Iterator[Item]:
    """The named items, less any that is scored, whether as the same array or in another form."""
    barred = set(source.score_only)
    if scored is not None and not source.is_synthetic and _origin(source) == _origin(scored):
        barred.update(scored.names)
    hashes = {summary.sha256 for summary in scored.summaries.values()} if scored else set()
    items = source.load(name for name in names if name not in barred)
    usable = (item for item in items if digest(item.values) not in hashes)
    if (first := next(usable, None)) is None:
        raise InputError(
            f"every item of {source.name} is also scored, going by its name or its values, "
            "so none can be learned from"
        )
    yield first
    yield from usable


def _origin(source: Source) -> tuple[object, set[Path]]:
    return source.entry.component.target, {path.resolve() for path in source.entry.paths}
