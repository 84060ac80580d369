"""What a table of the suite's choosing holds: who is compared, at which points, and the cells."""

import math
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from denoisebench.analysis.expectations import ExpectedValue, Outcome
from denoisebench.analysis.scores import Scores, Standing
from denoisebench.analysis.statistics import mean
from denoisebench.api.errors import BROKEN
from denoisebench.report.document import Cell, Tone
from denoisebench.report.sections import tables, wording
from denoisebench.results.manifest import MetricRecord
from denoisebench.suite.report import Dimension, TableSection

_PLACES: Sequence[Tone] = ("best", "second")

_Thing = TypeVar("_Thing")


@dataclass(frozen=True, eq=False)
class Point:
    """Where denoisers are compared: at one level of a scenario, on one item or on average."""

    scores: Scores
    level: int
    item: int | None
    headings: Mapping[Dimension, tuple[int, str]]
    """For each dimension, a place in its order and a text."""

    @property
    def place(self) -> tuple[str, str, float, str | None]:
        """As an expected value names it."""
        scores = self.scores
        item = None if self.item is None else scores.items[self.item]
        return scores.source.name, scores.noise, scores.levels[self.level], item


class Entrant(NamedTuple):
    """A method of the run or, with no `method`, one whose scores are quoted."""

    names: Sequence[str]
    """Its own, and then its sweep's label."""
    title: str
    method: int | None = None
    quotation: int = 0
    """Which value it takes, where several are quoted under its name."""


class _Value(NamedTuple):
    cell: Cell
    merit: float = math.nan
    """NaN unless it is ranked."""


def picked(wanted: Sequence[str], named: Sequence[tuple[Sequence[str], _Thing]]) -> list[_Thing]:
    """The things that go by a wanted name, in that order; all of them if none is wanted."""
    found = [i for name in wanted for i, (names, _) in enumerate(named) if name in names]
    return [named[i][1] for i in (dict.fromkeys(found) if wanted else range(len(named)))]


class Selection:
    """The part of a run that a table shows."""

    def __init__(
        self, section: TableSection, scenarios: Sequence[Scores], verdicts: Sequence[ExpectedValue]
    ) -> None:
        self._section = section
        of_noises = picked(section.noises, [(each.noise_names, each) for each in scenarios])
        self.scenarios = picked(section.sources, [(each.source.names, each) for each in of_noises])
        self._given: dict[tuple[object, str, str], list[ExpectedValue]] = defaultdict(list)
        for each in verdicts:
            place = each.source, each.noise, each.level, each.entry.item
            self._given[place, each.entry.denoiser, each.metric].append(each)
        self._columns: dict[tuple[Point, str], dict[Entrant, Cell]] = {}

    @cached_property
    def points(self) -> list[Point]:
        section, points = self._section, []
        order: dict[object, int] = {}
        for number, scores in enumerate(self.scenarios):
            levels = [at for at in section.levels or scores.levels if at in scores.levels]
            for level, (item, name) in product(levels, self._items(scores)):
                text = wording.level_of(scores, level)
                headings: dict[Dimension, tuple[int, str]] = {
                    "source": (number, wording.title(scores)),
                    "level": (order.setdefault(text, len(order)), text),
                    "item": (
                        sys.maxsize if item is None else order.setdefault(name, len(order)),
                        name,
                    ),
                }
                points.append(Point(scores, scores.levels.index(level), item, headings))
        return points

    def _items(self, scores: Scores) -> list[tuple[int | None, str]]:
        section, names = self._section, scores.manifest.report.names
        every = [([item], (i, names.get(item, item))) for i, item in enumerate(scores.items)]
        items = picked(section.items, every) if section.is_by_item else []
        return (
            [*items]
            if section.items or len(items) == 1
            else [*items, (None, names.get("average", "average"))]
        )

    @cached_property
    def metrics(self) -> list[MetricRecord]:
        """Unless they are named, those that have a score here."""
        named = picked(self._section.metrics, [([m.name], m) for m in self._first.manifest.metrics])
        scored = [m for m in named if any(s.standings[m.name].scored_items for s in self.scenarios)]
        shown = named if self._section.metrics else scored or named[:1]
        estimated = all(scores.source.estimated for scores in self.scenarios)
        return [metric.model_copy(update={"estimated": estimated}) for metric in shown]

    @cached_property
    def entrants(self) -> list[Entrant]:
        manifest, entrants = self._first.manifest, []
        for index, method in enumerate(manifest.methods):
            titles = (tables.label_cell(scores, index).text for scores in self.scenarios)
            entrants.append(Entrant(method.names, max(titles, key=len), index))
        measured, places = {each.name for each in manifest.methods}, self._places
        counts = defaultdict[str, int](int)
        for (place, name, metric), given in self._given.items():
            is_shown = place in places and any(each.name == metric for each in self.metrics)
            if is_shown and name not in measured:
                counts[name] = max(counts[name], len(_context(given)))
        for name, count in counts.items():
            title = wording.quoted_name(manifest, name)
            entrants += [Entrant((name,), title, quotation=each) for each in range(count)]
        return picked(self._section.denoisers, [(each.names, each) for each in entrants])

    @property
    def _first(self) -> Scores:
        return self.scenarios[0]

    @cached_property
    def _places(self) -> set[object]:
        return {point.place for point in self.points}

    def given_for(self, entrants: Sequence[Entrant]) -> list[ExpectedValue]:
        """The expected values that the table can show for these."""
        return [
            each
            for entrant in entrants
            for point in self.points
            for metric in self.metrics
            for each in self._at(point, entrant, metric)
        ]

    def _at(self, point: Point, entrant: Entrant, metric: MetricRecord) -> list[ExpectedValue]:
        given = self._given.get((point.place, entrant.names[0], metric.name), [])
        return (_context(given) if entrant.method is None else given)[entrant.quotation :][:1]

    def cell(self, point: Point, entrant: Entrant) -> Cell:
        """An entrant's scores, each marked if it is the best or the second at this point."""
        for metric in self.metrics:
            if (point, metric.name) not in self._columns:
                values = [self._value(point, each, metric) for each in self.entrants]
                ranked = zip(self.entrants, _ranked(values), strict=True)
                self._columns[point, metric.name] = dict(ranked)
        return _joined([self._columns[point, metric.name][entrant] for metric in self.metrics])

    def expected(self, point: Point, entrant: Entrant) -> Cell:
        """What the suite expects of a measured method here."""
        parts = []
        for metric in self.metrics:
            cell = Cell(wording.ABSENT, tone="quiet")
            for each in self._at(point, entrant, metric) if entrant.method is not None else ():
                cell = Cell(self._written(each.expected, metric), tone="quiet")
                if each.outcome is Outcome.MISSED:
                    cell = replace(cell, mark=each.outcome.value, tone="bad")
            parts.append(cell)
        return Cell("") if {part.text for part in parts} == {wording.ABSENT} else _joined(parts)

    def _value(self, point: Point, entrant: Entrant, metric: MetricRecord) -> _Value:
        scores, method = point.scores, entrant.method
        standing = scores.standings[metric.name]
        if method is None:
            for each in self._at(point, entrant, metric):
                merit = math.nan if each.is_limit else standing.sign * each.expected
                return _Value(Cell(self._written(each.expected, metric)), merit)
            return _Value(Cell(wording.ABSENT, tone="quiet"))
        at = method, point.level
        if point.item is None:
            value, is_partial = float(standing.average.value[at]), standing.partial[at]
        elif scores.failed[at]:
            return _Value(self._beside_failure(scores.rows_of(*at, point.item), standing))
        else:
            cases = standing.cases[method, point.level, point.item]
            value = float(mean(cases))
            is_partial = (np.isnan(cases) & standing.present[point.level, point.item]).any()
        if math.isnan(value):
            return _Value(tables.absent_cell(scores, *at))
        cell = Cell(self._written(value, metric))
        if self._section.intervals:
            digits = self._section.digits.get(metric.name)
            cell = wording.estimate_cell(standing.average[at], metric.unit, digits)
        cell = tables.about(cell, standing)
        if is_partial:
            return _Value(replace(cell, mark=tables.PARTIAL))
        if standing.metric.estimated:  # An estimate earns a place only by a test.
            is_average = point.item is None or len(scores.items) == 1
            return _Value(tables.marked(cell, standing, *at) if is_average else cell)
        return _Value(cell, standing.sign * value if standing.reliable[method] else math.nan)

    def _beside_failure(self, rows: pd.DataFrame, standing: Standing) -> Cell:
        """An item's cell, for a method that failed on this item or on another."""
        if rows["status"].isin(BROKEN).any():
            return tables.FAILED
        if math.isnan(value := rows[standing.metric.name].mean()):
            return Cell(wording.ABSENT, tone="quiet")
        return tables.about(Cell(self._written(value, standing.metric)), standing)

    def _written(self, value: float, metric: MetricRecord) -> str:
        return wording.score(value, metric.unit, digits=self._section.digits.get(metric.name))


def _context(given: Sequence[ExpectedValue]) -> list[ExpectedValue]:
    return [each for each in given if each.outcome is Outcome.CONTEXT]


def _ranked(values: Sequence[_Value]) -> list[Cell]:
    """Scores that read the same share a place. Two best, or only two, leave no second."""
    ranked = [each for each in values if not math.isnan(each.merit)]
    texts = [each.cell.text for each in sorted(ranked, key=lambda each: -each.merit)]
    places = _PLACES[: max(len(ranked) - 1, 0)]
    tones = dict(reversed(list(zip(texts, places, strict=False))))
    return [
        cell if math.isnan(merit) else replace(cell, tone=tones.get(cell.text, ""))
        for cell, merit in values
    ]


def _joined(parts: Sequence[Cell]) -> Cell:
    """One reason for having no scores is enough."""
    if parts[0].text in ("failed", "skipped", wording.ABSENT) and len(set(parts)) == 1:
        return parts[0]
    return replace(parts[0], following=tuple(parts[1:]))
