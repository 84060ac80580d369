"""From the sections of a suite to entries, with components found and parameters checked."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from denoisebench.api.errors import InputError
from denoisebench.api.kinds import Kind
from denoisebench.api.traits import Range
from denoisebench.cache.fingerprint import Fingerprinter
from denoisebench.components.component import Component
from denoisebench.components.params import check_params, leaves
from denoisebench.components.registry import Registry
from denoisebench.components.signature import RESERVED
from denoisebench.evaluation.slices import sliced_traits
from denoisebench.suite import per_level
from denoisebench.suite.entry import Entry, Space, Tuning
from denoisebench.suite.location import Location
from denoisebench.suite.problems import Problems
from denoisebench.suite.request import Request, TuningRequest

MAX_SWEEP = 10_000
_GPU = re.compile(r"mps|cuda(:\d+)?")


class Resolver:
    """Makes entries of sections. It imports their components, so it runs wherever that is safe."""

    def __init__(self, folder: Path, registry: Registry | None = None) -> None:
        self._folder, self._registry = folder, registry or Registry()
        self._fingerprinter, self._problems = Fingerprinter(folder), Problems()
        self._loaded: dict[tuple[Kind, str | int], Component] = {}

    def resolve(self, kind: Kind, request: Request, at: Location) -> tuple[list[Entry], Problems]:
        """An entry for each point of a section's sweep, and what is wrong with them.

        Raises:
            InputError: The component cannot be loaded or prepared.
        """
        self._problems = Problems()
        return self._entries(self._load(kind, request), request, at), self._problems

    def _load(self, kind: Kind, request: Request) -> Component:
        key = kind, request.use if isinstance(request.use, str) else id(request.use)
        if key not in self._loaded:
            found = Component.find(kind, request.use, self._folder, self._registry)
            self._loaded[key] = found.load()
        return self._loaded[key]

    def _entries(self, component: Component, request: Request, at: Location) -> list[Entry]:
        train = tuning = None
        with self._problems.at((*at, "train")):
            train = self._source(training_request(component, request.train), (*at, "train"))
        with self._problems.at((*at, "tune")):
            tuning = self._tuning(component, request, request.tune, at) if request.tune else None
        shared = Entry(
            request.label or component.name,
            component,
            request.params | ({"stabilise": True} if request.stabilise else {}),
            location=at,
            optional=request.optional,
            train=train,
            tuning=tuning,
            traits=replace(component.traits, prepare=None),  # The runner imports no plugin.
            asks_for=frozenset(filter(component.asks_for, RESERVED[component.kind])),
            learns=bool(train or (component.fit and component.traits.train != "optional")),
            fits_each_level=component.fits_each_level,
            per_level=request.per_level,
        )
        per_level.check_values(shared, self._folder, self._problems)
        entries = []
        with self._problems.at((*at, "sweep")):
            entries = list(self._points(shared, request.sweep))
        if component.traits.prepare and not self._problems.found:
            for entry in entries:
                for params in (entry.params, *per_level.params_by_level(entry, entry.params)):
                    component.prepare(check_params(component, params, self._folder).values)
        return entries

    def _source(self, request: Request | None, at: Location) -> Entry | None:
        return self._entries(self._load("source", request), request, at)[0] if request else None

    def _points(self, entry: Entry, sweep: Mapping[str, Sequence[Any]]) -> Iterator[Entry]:
        component, at = entry.component, entry.location
        space = entry.tuning.space if entry.tuning else {}
        if math.prod(map(len, sweep.values())) > MAX_SWEEP:
            raise InputError(f"a sweep may have {MAX_SWEEP:,} points at most")
        for name in sweep.keys() & entry.params.keys():
            self._problems.add((*at, "sweep", name), f"{name!r} is in both `with` and `sweep`")
        is_ours = component.is_built_in and not component.traits.isolated
        set_by_level = per_level.names_in(entry.per_level)
        for name in sweep.keys() & set_by_level:
            self._problems.add((*at, "sweep", name), f"{name!r} is in both `per_level` and `sweep`")
        for values in itertools.product(*sweep.values()):
            swept = dict(zip(sweep, values, strict=True))
            by_level = per_level.params_by_level(entry, params := entry.params | swept)
            settings = [*_settings(params, space), *by_level]
            checked = [check_params(component, each, self._folder) for each in settings]
            lacking = [name for name, _ in checked[0].problems if name in set_by_level - {*params}]
            for name, message in checked[0].problems:
                if name not in space and name not in lacking:  # Those will be supplied.
                    self._problems.add((*at, "sweep" if name in sweep else "with", name), message)
            is_sliced = "by_slice" in component.adjustments and checked[0].values.get("by_slice")
            given = list(leaves([each.values for each in checked]))
            yield replace(
                entry,
                params=params,
                swept=swept,
                needs_per_level=lacking,
                traits=sliced_traits(entry.traits) if is_sliced else entry.traits,
                paths=frozenset(leaf for leaf in given if isinstance(leaf, Path)),
                fingerprint=self._fingerprinter.of(component, checked),
                is_built_in=is_ours and not any(map(callable, given)),
                gpu=_gpu(component, [params, *by_level]),
            )

    def _tuning(
        self, component: Component, request: Request, tune: TuningRequest, at: Location
    ) -> Tuning:
        fixed = request.params.keys() | request.sweep.keys() | per_level.names_in(request.per_level)
        given: Space = {name: Range(*ends) for name, ends in tune.ranges.items()} | tune.choices
        if clash := sorted((fixed & given.keys()) | (tune.ranges.keys() & tune.choices.keys())):
            raise InputError(f"{clash[0]!r} is given more than one of a value, a range and choices")
        if tune.mode == "oracle" and tune.data is not None:
            raise InputError("oracle tuning uses the scored data, so it takes no `data`")
        if tune.draws and (tune.mode == "oracle" or tune.data is not None):
            raise InputError(
                "`draws` are held out from the scored source, so take no `data` or oracle"
            )
        if tune.per_item and tune.mode != "oracle":
            raise InputError("`per_item` tunes on the item that is scored, so needs `mode: oracle`")
        declared = component.traits.tune.items()
        if not (space := given or {name: axis for name, axis in declared if name not in fixed}):
            example = next((name for name in component.parameters if name not in fixed), None)
            hint = f"; give a range, as in `tune: {{ranges: {{{example}: [0.1, 10]}}}}`"
            raise InputError(
                f"{component.name} declares nothing left to tune{hint * bool(example)}"
            )
        for name, axis in given.items():
            for value in (axis.low, axis.high) if isinstance(axis, Range) else axis:
                problems = dict(check_params(component, {name: value}, self._folder).problems)
                if name in problems:
                    raise InputError(problems[name])
        data = self._source(tune.data, (*at, "tune", "data"))
        return Tuning(
            tune.mode, space, data, tune.metric, not given, tune.defaults, tune.per_item, tune.draws
        )


def training_request(component: Component, given: Request | None) -> Request | None:
    """The source that a denoiser learns from: the one given, or the one that it declares."""
    if given is not None and component.fit is None:
        raise InputError(f"{component.name} has no `fit` method, so nothing to train")
    if given or not component.fit or isinstance(declared := component.traits.train, str):
        return given
    from pydantic import ValidationError

    from denoisebench.suite.schema import EntrySection

    try:
        return Request.of(EntrySection.model_validate(declared))
    except ValidationError:
        raise InputError(f"{component.name} declares a bad `train`: {declared!r}") from None


def _gpu(component: Component, settings: Sequence[Mapping[str, Any]]) -> str:
    default = getattr(component.parameters.get("device"), "default", "")
    devices = (str(params.get("device", default)) for params in settings)
    return next(filter(_GPU.fullmatch, devices), "")


def _settings(params: Mapping[str, Any], space: Space) -> list[Mapping[str, Any]]:
    """The parameters, and each choice that tuning may add, as any of them may name a file."""
    lists = ((name, axis) for name, axis in space.items() if not isinstance(axis, Range))
    return [params, *({name: choice} for name, axis in lists for choice in axis)]
