"""A run's results as one array per scenario and metric, and the ranking that they give."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from denoisebench.analysis.estimated import Risks
from denoisebench.analysis.leads import Leads, leads
from denoisebench.analysis.statistics import TAIL, Average, Averager, Mask
from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import BROKEN, Status
from denoisebench.results.manifest import (
    Manifest,
    MethodRecord,
    MetricRecord,
    SourceRecord,
    ToldRecord,
)
from denoisebench.results.run import Run

NEGLIGIBLE_DB = 0.005
"""A lead that tables round to zero."""


@dataclass(frozen=True)
class Standing:
    """One metric in one scenario. Arrays are indexed by method, level, item and repeat."""

    metric: MetricRecord
    cases: FloatArray
    """NaN throughout a level at which the method failed, so that no average hides a failure."""
    reliable: Mask
    """The methods with no failed case in the whole run."""
    averager: Averager
    risks: Risks | None = None
    """Set if the scores are estimates."""

    @property
    def sign(self) -> int:
        return 1 if self.metric.better == "higher" else -1

    @property
    def scored_items(self) -> int:
        return int(self.present.any(axis=(0, 2)).sum())

    @cached_property
    def present(self) -> Mask:
        """By level, item and repeat, where any method has a score. Merged runs leave gaps."""
        return np.asarray((~np.isnan(self.cases)).any(axis=0))

    @property
    def covered(self) -> Mask:
        """By level and item, the same."""
        return np.asarray(self.present.any(axis=-1))

    @cached_property
    def average(self) -> Average:
        average = self.averager(self.cases)
        if self.risks is None:
            return average
        return self.risks.widen_score(average, self.cases, self.metric)

    @property
    def is_unsupported(self) -> bool:
        """Whether its estimates are plainly wrong, so that no method can be ranked."""
        return self.risks is not None and self.risks.is_impossible

    def difference(self, other: int) -> Average:
        """Each method's score less that of another, paired by case."""
        others = np.full(self.cases.shape[1], other)
        return self._widened(self.averager.difference(self.cases, self.cases[other]), TAIL, others)

    def _widened(
        self, difference: Average, tail: float | FloatArray, other: NDArray[np.intp]
    ) -> Average:
        if self.risks is None:
            return difference
        is_in_db = self.metric.unit == "dB"
        return self.risks.widen_difference(difference, self.cases, other, is_in_db, tail)

    @cached_property
    def partial(self) -> Mask:
        """Where an average lacks cases that another method's includes."""
        absent = np.isnan(self.cases)
        return np.asarray((self.present & absent).any(axis=(-1, -2)) & ~absent.all(axis=(-1, -2)))

    @cached_property
    def ranked(self) -> Mask:
        is_whole = self.reliable[:, None] & ~self.partial & ~np.isnan(self.average.value)
        return np.asarray(is_whole & (not self.is_unsupported))

    @cached_property
    def order(self) -> NDArray[np.intp]:
        """The methods at each level, best first and unranked last."""
        merit = np.where(self.ranked, self.sign * self.average.value, np.nan)
        return np.argsort(-merit, axis=0, kind="stable")

    @cached_property
    def leads(self) -> Leads:
        """How far the best method at each level is ahead of each method."""
        widen = functools.partial(self._widened, other=self.order[0])
        return leads(self.sign * self.cases, self.order[0], self.ranked, self.averager, widen)

    @cached_property
    def best(self) -> Mask:
        """The methods with the best average. By estimates, a tie leaves none."""
        return np.asarray(self._first & ~self.tied)

    @cached_property
    def tied(self) -> Mask:
        """The methods that the best does not beat, or beats by too little to matter."""
        lead = self.leads.average
        is_close = (lead.low <= 0) | ((self.metric.unit == "dB") & (lead.value < NEGLIGIBLE_DB))
        tied = self.ranked & ~self._first & self._first.any(axis=0) & is_close
        return np.asarray(tied if self.risks is None else tied | (self._first & tied.any(axis=0)))

    @cached_property
    def _first(self) -> Mask:
        top = np.take_along_axis(self.average.value, self.order[:1], axis=0)
        equal = np.isclose(self.average.value, top, rtol=1e-10, atol=0)
        return np.asarray(self.ranked & equal & (self.ranked.sum(axis=0) > 1))


@dataclass(frozen=True, eq=False)
class Scores:
    """Everything that was measured in one scenario: on one source, under one noise."""

    manifest: Manifest
    source: SourceRecord
    noise: str
    rows: pd.DataFrame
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

    @cached_property
    def risk_estimates(self) -> dict[tuple[str, str], dict[str, Any]]:
        """With no clean data, what the results keep of each case's risk, by method and item."""
        rows = self.rows[["method", "item", "risk_estimate"]].itertuples(index=False)
        return {(method, item): json.loads(text) for method, item, text in rows if text}

    def rows_of(self, method: int, level: int, item: int) -> pd.DataFrame:
        """The rows of one method on one item, with the scores that a failure elsewhere hides."""
        key = self.methods[method].name, self.levels[level], self.items[item]
        return self.rows.take(self._positions.get(key, []))

    @cached_property
    def _positions(self) -> Mapping[Any, Any]:
        return self.rows.groupby(["method", "level", "item"]).indices

    @cached_property
    def told(self) -> list[ToldRecord]:
        """What its methods were told of the noise."""
        here = self.source.label, self.noise
        return [each for each in self.manifest.told if (each.source, each.noise) == here]


def tabulate(run: Run) -> list[Scores]:
    """Arrange a run's rows by scenario."""
    results = run.results
    unreliable = set(results["method"][results["status"].isin(BROKEN)])
    reliable = np.array([method.name not in unreliable for method in run.manifest.methods])
    sources = {source.label: source for source in run.manifest.sources}
    return [
        _scores(run, sources[str(label)], str(noise), rows, reliable)
        for (label, noise), rows in results.groupby(["source", "noise"], sort=False)
        if label in sources
    ]


def _scores(
    run: Run, source: SourceRecord, noise: str, rows: pd.DataFrame, reliable: Mask
) -> Scores:
    methods = run.manifest.methods
    method = pd.Index([record.name for record in methods]).get_indexer(pd.Index(rows["method"]))
    level, levels = pd.factorize(rows["level"].to_numpy(float))
    item, items = pd.factorize(rows["item"])
    repeat = rows["repeat"].to_numpy(int)
    shape = (len(methods), len(levels), len(items), int(repeat.max()) + 1)

    def spread(column: "pd.Series[float] | pd.Series[bool]") -> FloatArray:
        cases = np.full(shape, np.nan)
        cases[method, level, item, repeat] = column.to_numpy(float)
        return cases

    ok = rows["status"] == Status.OK
    failed = np.asarray((spread(rows["status"].isin(BROKEN)) == 1).any(axis=(-1, -2)))
    # In a merged run, a method may have no rows at all here, and is then not skipped.
    skipped = ~failed & (np.fmax.reduce(spread(ok), axis=(-1, -2)) == 0)
    seconds = rows["seconds"][ok].groupby(method[ok]).median().reindex(range(len(methods)))
    averager = Averager.choose(
        items=len(items),
        repeats=2 if source.estimated else shape[-1],  # An estimate knows its own spread.
        synthetic=source.synthetic,
        average=run.manifest.protocol.average,
    )
    standings, risks = {}, None
    if source.estimated:
        risks = Risks.of(rows["risk_estimate"], (method, level, item, repeat), shape)
    for metric in run.manifest.metrics:
        cases = spread(rows[metric.name].where(ok))
        cases[failed] = np.nan
        shown = metric.model_copy(update={"estimated": source.estimated})
        standings[metric.name] = Standing(shown, cases, reliable, averager, risks)
    return Scores(
        manifest=run.manifest,
        source=source,
        noise=noise,
        rows=rows,
        methods=methods,
        levels=levels.tolist(),
        items=items.tolist(),
        repeats=shape[-1],
        failed=failed,
        skipped=skipped,
        seconds=np.where([record.timed for record in methods], seconds.to_numpy(float), np.nan),
        standings=standings,
    )
