"""The cells of a table of the suite's choosing, with the best and the second marked."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from denoisebench.analysis.expectations import Outcome
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import mean
from denoisebench.api.errors import BROKEN
from denoisebench.report.document import Cell, Tone
from denoisebench.report.sections import marks, wording
from denoisebench.report.sections.selection import Point, Selection, ShownMethod
from denoisebench.results.manifest import MetricRecord
from denoisebench.results.row import Row
from denoisebench.suite.report import TableSection

_PLACES: Sequence[Tone] = ("best", "second")


class _Value(NamedTuple):
    cell: Cell
    merit: float = math.nan
    """NaN unless it is ranked."""


class Cells:
    """The cells of a selection. Those that are ranked together are made together, and kept."""

    def __init__(self, section: TableSection, selection: Selection) -> None:
        self._section, self._selection = section, selection
        self._columns: dict[tuple[Point, str], dict[ShownMethod, Cell]] = {}

    def scores(self, point: Point, shown: ShownMethod) -> Cell:
        """A method's scores, each marked if it is the best or the second at this point."""
        return _joined([self._column(point, metric)[shown] for metric in self._selection.metrics])

    def _column(self, point: Point, metric: MetricRecord) -> dict[ShownMethod, Cell]:
        if (point, metric.name) not in self._columns:
            methods = self._selection.shown_methods
            cells = _ranked([self._value(point, each, metric) for each in methods])
            self._columns[point, metric.name] = dict(zip(methods, cells, strict=True))
        return self._columns[point, metric.name]

    def expected(self, point: Point, shown: ShownMethod) -> Cell:
        """What the suite expects of a measured method here."""
        if shown.method is None:
            return Cell("")
        parts = []
        for metric in self._selection.metrics:
            cell = Cell(wording.ABSENT, tone="quiet")
            for each in self._selection.given_at(point, shown, metric):
                cell = Cell(self._written(each.expected, metric), tone="quiet")
                if each.outcome is Outcome.MISSED:
                    cell = replace(cell, mark=each.outcome.value, tone="bad")
            parts.append(cell)
        return Cell("") if {part.text for part in parts} == {wording.ABSENT} else _joined(parts)

    def _value(self, point: Point, shown: ShownMethod, metric: MetricRecord) -> _Value:
        scores, method = point.scores, shown.method
        standing = scores.standings[metric.name]
        if method is None:
            for each in self._selection.given_at(point, shown, metric):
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
            return _Value(marks.absent_cell(scores, *at))
        cell = Cell(self._written(value, metric))
        if self._section.intervals:
            digits = self._section.digits.get(metric.name)
            cell = wording.estimate_cell(standing.average[at], metric.unit, digits)
        cell = marks.with_estimate_sign(cell, standing)
        if is_partial:
            return _Value(replace(cell, mark=marks.PARTIAL))
        if standing.metric.estimated:  # An estimate earns a place only by a test.
            is_average = point.item is None or len(scores.items) == 1
            return _Value(marks.with_rank_marks(cell, standing, *at) if is_average else cell)
        return _Value(cell, standing.sign * value if standing.reliable[method] else math.nan)

    def _beside_failure(self, rows: Sequence[Row], standing: Standing) -> Cell:
        """An item's cell, for a method that failed on this item or on another."""
        if any(row.status in BROKEN for row in rows):
            return marks.FAILED
        scores = np.array([row.scores[standing.metric.name] for row in rows])
        if math.isnan(value := float(mean(scores))):
            return Cell(wording.ABSENT, tone="quiet")
        return marks.with_estimate_sign(Cell(self._written(value, standing.metric)), standing)

    def _written(self, value: float, metric: MetricRecord) -> str:
        return wording.score(value, metric.unit, digits=self._section.digits.get(metric.name))


def _ranked(values: Sequence[_Value]) -> list[Cell]:
    """Scores that read the same share a place. Two best, or only two, leave no second."""
    ranked = [each for each in values if not math.isnan(each.merit)]
    texts = [each.cell.text for each in sorted(ranked, key=lambda each: -each.merit)]
    places = _PLACES[: max(len(ranked) - 1, 0)]
    tones: dict[str, Tone] = {}
    for text, place in zip(texts, places, strict=False):
        tones.setdefault(text, place)
    return [
        cell if math.isnan(merit) else replace(cell, tone=tones.get(cell.text, ""))
        for cell, merit in values
    ]


def _joined(parts: Sequence[Cell]) -> Cell:
    """One reason for having no scores is enough."""
    if parts[0].text in ("failed", "skipped", wording.ABSENT) and len(set(parts)) == 1:
        return parts[0]
    return replace(parts[0], following=tuple(parts[1:]))
