"""The data that denoisers learn from and are tuned on, kept apart from what is scored."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby, product
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from denoisebench.api.arrays import MAX_SAMPLES, FloatArray
from denoisebench.api.errors import InputError, Skip
from denoisebench.components.component import Component
from denoisebench.evaluation.sample import Coordinates, Item
from denoisebench.evaluation.seeds import seed_of
from denoisebench.plan.plan import Plan
from denoisebench.plan.scenario import Scenario
from denoisebench.plan.sources import Source, Summary, unscored
from denoisebench.suite.entry import Entry
from denoisebench.suite.reading import RawSuite
from denoisebench.suite.resolve import Resolver, training_request

FOLDS = 5
TRAINING_SAMPLES = 1_000_000
MAX_TRAINING_DRAWS = 10_000
FRESH_TUNING_SAMPLES = 2**16
MAX_TUNING_DRAWS = 128
MAX_TUNING_SAMPLES = 2**23
"""A finite source larger than this is tuned on a fixed random part of it."""


class TuningData(NamedTuple):
    """What one denoiser is tuned on, in one scenario."""

    items: dict[str, Item]
    summaries: dict[str, Summary]
    grids: dict[float, list[Coordinates]]
    """The samples to draw from the items, at each level."""
    fold_of: dict[str, int]
    """Under cross-validation, each item's fold. A fold's choice is made without its items."""
    serves: str | None = None
    """The one scored item that the choice is for, if it is not for all."""


def training_for(plan: Plan, train: Entry | None, scored: Source) -> list[Item]:
    """The clean items to learn from: those of `train`, or else fresh draws of the scored source."""
    if train is not None:
        return _all_unscored(plan.side_sources[train], scored)
    if not (scored.is_synthetic and scored.has_clean):
        raise Skip("it must learn from clean data; name a source with `train:`")
    return _up_to(TRAINING_SAMPLES, _fresh(scored, "train"), most=MAX_TRAINING_DRAWS)


def training_grids(items: Sequence[Item], scenario: Scenario) -> dict[float, list[Coordinates]]:
    """For a `fit` that asks about the noise: the sample to draw from each item, at each level."""
    if scenario.noise is None and any(item.noisy is None for item in items):
        raise Skip("its `fit` asks about the noise, which is real here, so `train` on pairs")
    return _grids({item.name: Summary.of(item) for item in items}, scenario, "train")


def default_training(component: Component) -> list[FloatArray]:
    """What a denoiser declares that it learns from, outside any suite."""
    request = training_request(component, None)
    assert request is not None
    (entry,), problems = Resolver(Path.cwd()).resolve("source", request, ())
    problems.raise_any(RawSuite(None, component.name))
    return [item.values for item in _all_unscored(Source(entry, Path.cwd(), 0, "train"), None)]


def _all_unscored(source: Source, scored: Source | None) -> list[Item]:
    items = _up_to(MAX_SAMPLES + 1, unscored(source, source.names, scored))
    if sum(item.values.size for item in items) > MAX_SAMPLES:
        raise InputError(f"{source.name} is past the limit of {MAX_SAMPLES:,} training samples")
    return items


def tuning_data(plan: Plan, denoiser: Entry, scenario: Scenario) -> Iterator[TuningData]:
    """The items and samples of each search for a denoiser's parameters in a scenario."""
    assert denoiser.tuning is not None
    if not denoiser.tuning.per_item:
        yield _for_all_items(plan, denoiser, scenario)
        return
    source = scenario.source
    taken = set(source.names_for(denoiser))
    for name, samples in groupby(scenario.grid(), attrgetter("item")):
        if name in taken:
            grids = {level: list(each) for level, each in groupby(samples, attrgetter("level"))}
            yield TuningData({name: source.item(name)}, source.summaries, grids, {}, name)


def _for_all_items(plan: Plan, denoiser: Entry, scenario: Scenario) -> TuningData:
    scored = scenario.source
    assert denoiser.tuning is not None
    fold_of: dict[str, int] = {}
    names = _shuffled(scored.names_for(denoiser), scored.seed)
    if denoiser.mode == "oracle":
        items = _up_to(MAX_TUNING_SAMPLES, map(scored.item, names))
    elif denoiser.tuning.data is not None:
        other = plan.side_sources[denoiser.tuning.data]
        items = _up_to(
            MAX_TUNING_SAMPLES, unscored(other, _shuffled(other.names, other.seed), scored)
        )
    elif not scored.has_clean:  # There is no clean data to hold out.
        items = _up_to(MAX_TUNING_SAMPLES, map(scored.item, names))
    elif scored.is_synthetic:
        draws = denoiser.tuning.draws
        samples = MAX_TUNING_SAMPLES if draws else FRESH_TUNING_SAMPLES
        items = _up_to(samples, _fresh(scored, "tune"), most=draws or MAX_TUNING_DRAWS)
    else:
        fold_of = _folds(scored, names)
        items = _up_to(MAX_TUNING_SAMPLES, map(scored.item, fold_of), fewest=FOLDS)

    by_name = {item.name: item for item in items}
    summaries = {item.name: Summary.of(item) for item in items}
    if denoiser.mode != "oracle":
        return TuningData(by_name, summaries, _grids(summaries, scenario, "tune"), fold_of)
    grids: dict[float, list[Coordinates]] = {level: [] for level in scenario.levels}
    for at in scenario.grid():
        if at.item in by_name:
            grids[at.level].append(at)
    return TuningData(by_name, summaries, grids, fold_of)


def _grids(
    items: Mapping[str, Summary], scenario: Scenario, purpose: str
) -> dict[float, list[Coordinates]]:
    """A sample of each item at each level, whose noise is not that of any scored case."""
    source = scenario.source
    grids: dict[float, list[Coordinates]] = {level: [] for level in scenario.levels}
    for (name, item), level in product(items.items(), grids):
        seed = seed_of(source.seed, purpose, source.name, name, float(level))
        sigma = scenario.sigma(level, item)
        grids[level].append(Coordinates(source.name, name, level, 0, sigma, seed))
    return grids


def _folds(source: Source, names: Iterable[str]) -> dict[str, int]:
    """Deal the items out to folds. Copies of one item stay together, or one would be seen."""
    folds: dict[str, int] = {}
    return {
        name: folds.setdefault(source.summaries[name].sha256, len(folds) % FOLDS) for name in names
    }


def _shuffled(names: Iterable[str], seed: int) -> list[str]:
    return sorted(names, key=lambda name: seed_of(seed, name))


def _fresh(source: Source, purpose: str) -> Iterator[Item]:
    return source.load(map(str, count()), purpose)


def _up_to(
    samples: int, items: Iterable[Item], *, fewest: int = 1, most: float = math.inf
) -> list[Item]:
    """The first items that together reach a number of samples."""
    taken = []
    for item in items:
        taken.append(item)
        samples -= item.values.size
        if (samples <= 0 and len(taken) >= fewest) or len(taken) >= most:
            break
    return taken
