"""What a table of the suite's choosing holds: who is compared, and at which points."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeVar

from denoisebench.analysis.expectations import ExpectedValue, Outcome
from denoisebench.analysis.scores import Scores
from denoisebench.report.sections import marks, wording
from denoisebench.results.manifest import MetricRecord
from denoisebench.suite.report import Dimension, TableSection

_LAST = sys.maxsize
"""The place of the average, among the items."""
_Thing = TypeVar("_Thing")


class Heading(NamedTuple):
    """What a row or a column is called along one dimension, after its place in their order."""

    place: int
    text: str


@dataclass(frozen=True, eq=False)
class Point:
    """Where denoisers are compared: at one level of a scenario, on one item or on average."""

    scores: Scores
    level: int
    item: int | None
    headings: Mapping[Dimension, Heading]

    @property
    def place(self) -> tuple[str, str, float, str | None]:
        """As an expected value names it."""
        scores = self.scores
        item = None if self.item is None else scores.items[self.item]
        return scores.source.name, scores.noise, scores.levels[self.level], item


class ShownMethod(NamedTuple):
    """A method of the run or, with no `method`, one whose scores are quoted."""

    names: Sequence[str]
    """Its own, and then its sweep's label."""
    title: str
    method: int | None = None
    quotation: int = 0
    """Which value it takes, where several are quoted under its name."""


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
            if not each.entry.gap:  # These tables hold scores.
                place = each.source, each.noise, each.level, each.entry.item
                self._given[place, each.entry.denoiser, each.metric].append(each)

    @cached_property
    def points(self) -> list[Point]:
        section, points = self._section, []
        order: dict[object, int] = {}
        for number, scores in enumerate(self.scenarios):
            levels = [at for at in section.levels or scores.levels if at in scores.levels]
            for level, (item, name) in product(levels, self._items(scores)):
                text = wording.level_of(scores, level)
                headings: dict[Dimension, Heading] = {
                    "source": Heading(number, wording.title(scores)),
                    "level": Heading(order.setdefault(text, len(order)), text),
                    "item": Heading(
                        _LAST if item is None else order.setdefault(name, len(order)), name
                    ),
                }
                points.append(Point(scores, scores.levels.index(level), item, headings))
        return points

    def _items(self, scores: Scores) -> list[tuple[int | None, str]]:
        section, names = self._section, scores.manifest.report.names
        every = [([item], (i, names.get(item, item))) for i, item in enumerate(scores.items)]
        items = picked(section.items, every) if section.is_by_item else []
        if section.items or len(items) == 1:
            return [*items]
        return [*items, (None, names.get("average", "average"))]

    @cached_property
    def metrics(self) -> list[MetricRecord]:
        """Unless they are named, those that have a score here."""
        named = picked(self._section.metrics, [([m.name], m) for m in self._first.manifest.metrics])
        scored = [m for m in named if any(s.standings[m.name].scored_items for s in self.scenarios)]
        shown = named if self._section.metrics else scored or named[:1]
        estimated = all(scores.source.estimated for scores in self.scenarios)
        return [metric.model_copy(update={"estimated": estimated}) for metric in shown]

    @cached_property
    def shown_methods(self) -> list[ShownMethod]:
        manifest, shown_methods = self._first.manifest, []
        for index, method in enumerate(manifest.methods):
            titles = (marks.label_cell(scores, index).text for scores in self.scenarios)
            shown_methods.append(ShownMethod(method.names, max(titles, key=len), index))
        measured, places = {each.name for each in manifest.methods}, self._places
        counts = defaultdict[str, int](int)
        for (place, name, metric), given in self._given.items():
            is_shown = place in places and any(each.name == metric for each in self.metrics)
            if is_shown and name not in measured:
                counts[name] = max(counts[name], len(_context(given)))
        for name, count in counts.items():
            title = wording.quoted_name(manifest, name)
            shown_methods += [ShownMethod((name,), title, quotation=each) for each in range(count)]
        return picked(self._section.denoisers, [(each.names, each) for each in shown_methods])

    @property
    def _first(self) -> Scores:
        return self.scenarios[0]

    @cached_property
    def _places(self) -> set[object]:
        return {point.place for point in self.points}

    def given_for(self, shown_methods: Sequence[ShownMethod]) -> list[ExpectedValue]:
        """The expected values that the table can show for these."""
        return [
            each
            for shown in shown_methods
            for point in self.points
            for metric in self.metrics
            for each in self.given_at(point, shown, metric)
        ]

    def given_at(
        self, point: Point, shown: ShownMethod, metric: MetricRecord
    ) -> list[ExpectedValue]:
        """The expected value that one cell shows, if there is one."""
        given = self._given.get((point.place, shown.names[0], metric.name), [])
        if shown.method is None:
            given = _context(given)
        return given[shown.quotation : shown.quotation + 1]


def _context(given: Sequence[ExpectedValue]) -> list[ExpectedValue]:
    return [each for each in given if each.outcome is Outcome.CONTEXT]
