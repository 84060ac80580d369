"""A row of a run's results, and the same rows as the columns of `results.csv` or a data frame."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from denoisebench.api.columns import COLUMNS, NUMBER_COLUMNS
from denoisebench.api.text import spelled
from denoisebench.results.manifest import Manifest

if TYPE_CHECKING:
    import pandas as pd


class Row(NamedTuple):
    """One case. It begins with the `COLUMNS`, which docs/reports.md defines."""

    source: str
    item: str
    level: int | float
    sigma: float
    repeat: int
    denoiser: str
    method: str
    params: str
    tuning: str
    status: str
    message: str
    seconds: float
    noise_checksum: float
    noise: str
    told_noise: str
    told_sigma: float
    scored_by: str
    risk_estimate: str
    scores: Mapping[str, float]
    """By metric; NaN where there is none."""
    swept: Mapping[str, Any]
    """By column; None where a parameter was not swept."""

    def by_column(self) -> dict[str, Any]:
        """Its values by the names of their columns."""
        return {**dict(zip(COLUMNS, self, strict=False)), **self.scores, **self.swept}


def grouped(rows: Iterable[Row], *fields: str) -> dict[Any, list[Row]]:
    """Rows by the value of a field, or by the tuple of several, in the order of their first."""
    groups, key = defaultdict(list), attrgetter(*fields)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def columns_of(rows: Sequence[Row], manifest: Manifest) -> dict[str, list[Any]]:
    """A swept parameter is a column of numbers if it can be, or else of text."""
    columns = {name: list(map(attrgetter(name), rows)) for name in COLUMNS}
    for name in NUMBER_COLUMNS:
        columns[name] = list(map(float, columns[name]))
    for metric in manifest.metrics:
        columns[metric.name] = [row.scores[metric.name] for row in rows]
    for name in manifest.swept:
        texts = ["" if (value := row.swept[name]) is None else spelled(value) for row in rows]
        try:
            columns[name] = [float(text) if text else math.nan for text in texts]
        except ValueError:
            columns[name] = texts
    return columns


def rows_of(frame: "pd.DataFrame", manifest: Manifest) -> list[Row]:
    """The rows of a frame that has at least the columns of this manifest's run."""

    def mappings(names: Sequence[str], table: "pd.DataFrame") -> Iterable[dict[str, Any]]:
        values = table.to_numpy(object).tolist()
        return (dict(zip(names, each, strict=True)) for each in values)

    metrics, swept = [metric.name for metric in manifest.metrics], frame[manifest.swept]
    scores = mappings(metrics, frame[metrics].astype(float))
    settings = mappings(manifest.swept, swept.astype(object).where(swept.notna(), None))
    return list(map(Row, *(frame[name].tolist() for name in COLUMNS), scores, settings))
