"""A run's results as one array per scenario and metric."""

import json
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from denoisebench.analysis.estimated import Risks
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import Averager
from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.api.errors import BROKEN, Status
from denoisebench.results.manifest import Manifest, MethodRecord, SourceRecord, ToldRecord
from denoisebench.results.row import Row, grouped
from denoisebench.results.run import Run

_Value = TypeVar("_Value", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Scores:
    """Everything that was measured in one scenario: on one source, under one noise."""

    manifest: Manifest
    source: SourceRecord
    noise: str
    rows: Sequence[Row]
    methods: Sequence[MethodRecord]
    levels: Sequence[float]
    items: Sequence[str]
    repeats: int
    failed: Mask
    """By method and level, as is `skipped`."""
    skipped: Mask
    seconds: FloatArray
    """Each method's median time for a case; NaN if it has none, or is not timed."""
    standings: Mapping[str, Standing]
    risk_estimates: Mapping[tuple[str, str], dict[str, Any]]
    """With no clean data, what the results keep of each case's risk, by method and item."""

    @property
    def ranking(self) -> Standing:
        return next(iter(self.standings.values()))

    @property
    def middle_level(self) -> int:
        return int(np.argsort(self.levels)[len(self.levels) // 2])

    @property
    def noise_names(self) -> Sequence[str]:
        """What a suite may call its noise."""
        record = self.manifest.noise_named(self.noise)
        return record.names if record else [self.noise]

    def rows_of(self, method: int, level: int, item: int) -> Sequence[Row]:
        """The rows of one method on one item, with the scores that a failure elsewhere hides."""
        key = self.methods[method].name, self.levels[level], self.items[item]
        return self._rows_by_cell.get(key, [])

    @cached_property
    def _rows_by_cell(self) -> Mapping[tuple[str, float, str], Sequence[Row]]:
        return grouped(self.rows, "method", "level", "item")

    @cached_property
    def told(self) -> list[ToldRecord]:
        """What its methods were told of the noise."""
        here = self.source.name, self.noise
        return [each for each in self.manifest.told if (each.source, each.noise) == here]


_tabulated: "WeakKeyDictionary[Run, Sequence[Scores]]" = WeakKeyDictionary()


def tabulate(run: Run) -> Sequence[Scores]:
    """Arrange a run's rows by scenario. The report, the summary and the exit code share this."""
    if run not in _tabulated:
        _tabulated[run] = _by_scenario(run)
    return _tabulated[run]


def _by_scenario(run: Run) -> list[Scores]:
    unreliable = {row.method for row in run.broken}
    reliable = np.array([method.name not in unreliable for method in run.manifest.methods])
    sources = {source.name: source for source in run.manifest.sources}
    return [
        _scores(run, sources[label], noise, rows, reliable)
        for (label, noise), rows in grouped(run.rows, "source", "noise").items()
        if label in sources
    ]


def median_seconds(rows: Iterable[Row]) -> float:
    """The median time of those cases that are ok and were timed; NaN if there are none."""
    times = (row.seconds for row in rows if row.status == Status.OK)
    return median([seconds for seconds in times if not math.isnan(seconds)] or [math.nan])


def _scores(
    run: Run, source: SourceRecord, noise: str, rows: Sequence[Row], reliable: Mask
) -> Scores:
    methods = run.manifest.methods
    method, _ = _numbered([row.method for row in rows], [each.name for each in methods])
    level, levels = _numbered([float(row.level) for row in rows])
    item, items = _numbered([row.item for row in rows])
    repeat = np.array([row.repeat for row in rows])
    shape = (len(methods), len(levels), len(items), int(repeat.max()) + 1)

    def spread(column: ArrayLike) -> FloatArray:
        cases = np.full(shape, np.nan)
        cases[method, level, item, repeat] = column
        return cases

    ok = np.array([row.status == Status.OK for row in rows])
    failed = np.asarray((spread([row.status in BROKEN for row in rows]) == 1).any(axis=(-1, -2)))
    # In a merged run, a method may have no rows at all here, and is then not skipped.
    skipped = ~failed & (np.fmax.reduce(spread(ok), axis=(-1, -2)) == 0)
    own = grouped(rows, "method")
    seconds = [median_seconds(own.get(each.name, ()) if each.timed else ()) for each in methods]
    averager = Averager.choose(
        items=len(items),
        repeats=2 if source.estimated else shape[-1],  # An estimate knows its own spread.
        synthetic=source.synthetic,
        average=run.manifest.protocol.average,
    )
    standings, risks, risk_estimates = {}, None, {}
    if source.estimated:
        stored = [json.loads(row.risk_estimate or "{}") for row in rows]
        risks = Risks.of(stored, (method, level, item, repeat), shape)
        pairs = zip(rows, stored, strict=True)
        risk_estimates = {(row.method, row.item): each for row, each in pairs if each}
    for metric in run.manifest.metrics:
        cases = spread(np.where(ok, [row.scores[metric.name] for row in rows], np.nan))
        cases[failed] = np.nan
        shown = metric.model_copy(update={"estimated": source.estimated})
        standings[metric.name] = Standing(shown, cases, reliable, averager, risks)
    return Scores(
        manifest=run.manifest,
        source=source,
        noise=noise,
        rows=rows,
        methods=methods,
        levels=levels,
        items=items,
        repeats=shape[-1],
        failed=failed,
        skipped=skipped,
        seconds=np.array(seconds),
        standings=standings,
        risk_estimates=risk_estimates,
    )


def _numbered(
    values: Sequence[_Value], distinct: Iterable[_Value] = ()
) -> tuple[NDArray[np.intp], list[_Value]]:
    """Each value's index among the distinct ones, which by default come as they first appear."""
    indices = {value: index for index, value in enumerate(distinct or dict.fromkeys(values))}
    return np.array([indices[value] for value in values], np.intp), list(indices)
