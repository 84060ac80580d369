"""A run's results as one array per scenario and metric."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from denoisebench.analysis.estimated import Risks
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import Averager
from denoisebench.api.arrays import FloatArray, Mask
from denoisebench.api.errors import BROKEN, Status
from denoisebench.results.manifest import Manifest, MethodRecord, SourceRecord, ToldRecord
from denoisebench.results.run import Run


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
