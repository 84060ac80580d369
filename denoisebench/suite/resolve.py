"""From the sections of a suite to entries, with components found and parameters checked."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from denoisebench.api.errors import InputError, MissingModule, Unavailable
from denoisebench.api.traits import Kind, Range
from denoisebench.cache.fingerprint import Fingerprinter
from denoisebench.components.component import Component
from denoisebench.components.params import check_params, leaves
from denoisebench.components.registry import Registry
from denoisebench.suite.entry import Entry, Space, Tuning, settings_of
from denoisebench.suite.problems import Problems
from denoisebench.suite.reading import Location
from denoisebench.suite.schema import DenoiserSection, EntrySection, TuningSection

MAX_SWEEP = 10_000


class Resolver:
    """Makes entries, noting each problem and each optional entry that it leaves out."""

    def __init__(self, folder: Path, problems: Problems) -> None:
        self.left_out: list[tuple[Kind, str, str]] = []
        self._folder, self._problems = folder, problems
        self._registry, self._fingerprinter = Registry(), Fingerprinter(folder)
        self._loaded: dict[tuple[Kind, str | int], Component] = {}

    def entries(self, kind: Kind, section: EntrySection, at: Location) -> list[Entry]:
        """An entry for each point of the section's sweep."""
        key = kind, section.use if isinstance(section.use, str) else id(section.use)
        try:
            if key not in self._loaded:
                found = Component.find(kind, section.use, self._folder, self._registry)
                self._loaded[key] = found.load()
        except InputError as error:
            is_absent = isinstance(error, Unavailable | MissingModule)
            if is_absent and getattr(section, "optional", False):
                self.left_out.append((kind, section.shown, str(error)))
            else:
                self._problems.add((*at, "use"), str(error))
            return []
        component, train, tuning = self._loaded[key], None, None
        if isinstance(section, DenoiserSection):
            with self._problems.at((*at, "train")):
                train = self.training_source(component, section.train, (*at, "train"))
            with self._problems.at((*at, "tune")):
                tuning = (
                    self._tuning(component, section, section.tune, at) if section.tune else None
                )
        with self._problems.at((*at, "sweep")):
            points = self._points(component, section, at, tuning.space if tuning else {})
            return [replace(entry, train=train, tuning=tuning) for entry in points]
        return []

    def training_source(
        self, component: Component, given: EntrySection | None, at: Location
    ) -> Entry | None:
        """The source that a denoiser learns from: the one given, or the one that it declares."""
        if given is not None and component.fit is None:
            raise InputError(f"{component.name} has no `fit` method, so nothing to train")
        declared = component.traits.train if component.fit else "optional"
        try:
            default = None if isinstance(declared, str) else EntrySection.model_validate(declared)
        except ValidationError:
            raise InputError(f"{component.name} declares a bad `train`: {declared!r}") from None
        return self._source(given or default, at)

    def _source(self, section: EntrySection | None, at: Location) -> Entry | None:
        return next(iter(self.entries("source", section, at)), None) if section else None

    def _points(
        self, component: Component, section: EntrySection, at: Location, space: Space
    ) -> Iterator[Entry]:
        sweep, optional = getattr(section, "sweep", {}), getattr(section, "optional", False)
        if math.prod(map(len, sweep.values())) > MAX_SWEEP:
            raise InputError(f"a sweep may have {MAX_SWEEP:,} points at most")
        for name in sweep.keys() & section.params.keys():
            self._problems.add((*at, "sweep", name), f"{name!r} is in both `with` and `sweep`")
        for values in itertools.product(*sweep.values()):
            point = dict(zip(sweep, values, strict=True))
            params = section.params | point
            checked = check_params(component, params, self._folder)
            for name, message in checked.problems:
                if name not in space:  # Tuning will supply it.
                    self._problems.add((*at, "sweep" if name in sweep else "with", name), message)
            paths = frozenset(leaf for leaf in leaves(checked.values) if isinstance(leaf, Path))
            fingerprint = self._fingerprinter.of(component, settings_of(params, space))
            label = section.label or component.name
            yield Entry(label, component, params, point, paths, fingerprint, at, optional)

    def _tuning(
        self, component: Component, section: DenoiserSection, tune: TuningSection, at: Location
    ) -> Tuning:
        fixed = section.params.keys() | section.sweep.keys()
        given: Space = {name: Range(*ends) for name, ends in tune.ranges.items()} | tune.choices
        if clash := sorted((fixed & given.keys()) | (tune.ranges.keys() & tune.choices.keys())):
            raise InputError(f"{clash[0]!r} is given more than one of a value, a range and choices")
        if tune.mode == "oracle" and tune.data is not None:
            raise InputError("oracle tuning uses the scored data, so it takes no `data`")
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
        return Tuning(tune.mode, space, self._source(tune.data, (*at, "tune", "data")), tune.metric)
