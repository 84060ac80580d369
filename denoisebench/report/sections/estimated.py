"""What a report says of data that has no clean counterpart, or that is not as clean as it seems."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from denoisebench.analysis.scores import Scores
from denoisebench.analysis.statistics import mean
from denoisebench.api.text import counted
from denoisebench.report.document import Cell, Statement, Table
from denoisebench.report.sections import legends, marks, wording
from denoisebench.results.manifest import Manifest

_MOST_ITEMS = 12


def already_noisy(manifest: Manifest) -> Iterator[Statement]:
    """A warning for each source that is scored as clean data, and plainly is not."""
    for source in manifest.sources:
        if source.own_sigma:
            yield Statement(
                f"{source.name} seems to be noisy already, with a σ of about "
                f"{wording.compact(source.own_sigma, 2)}. Scoring against it rewards a denoiser "
                "for keeping that noise, and can reverse the ranking. Use the source `noisy`, "
                "which needs no clean data.",
                lead="Not clean",
                tone="bad",
            )


def difference_table(scores: Scores) -> Table | None:
    """How far each method is behind the first, and how much it removed."""
    standing = scores.ranking
    if standing.risks is None or not standing.ranked.any():
        return None
    metric, leads, stored = standing.metric, standing.leads.average, scores.risk_estimates
    rows: list[list[Cell]] = []
    for method in standing.order[: standing.ranked.sum(), 0].tolist():
        own = [each for (name, _), each in stored.items() if name == scores.methods[method].name]
        removed = mean(np.array([each.get("removed", np.nan) for each in own]))
        behind = wording.estimate_cell(leads[method, 0], metric.unit)
        rows.append(
            [
                marks.label_cell(scores, method),
                marks.with_rank_marks(behind if rows else Cell("first"), standing, method, 0),
                Cell(f"{removed:.0%}"),
            ]
        )
    header = ["denoiser", wording.with_unit("behind by", metric.unit), "removed"]
    notes = [
        "The order is surer than the size of a difference. The intervals include the error of "
        "the estimate, and allow for all the comparisons.",
        "“Removed” is the power that a denoiser took away, as a share of the noise's; more than "
        "100% includes signal.",
        *legends.mark_notes(rows),
    ]
    title = f"{wording.title(scores)}: differences in {wording.metric_title(metric)}"
    return Table(title, header, rows, notes)


def noise_table(scores: Scores) -> Table | None:
    """The noise that was found in each item, and what its scores rest on."""
    by_item = {item: stored for (_, item), stored in scores.risk_estimates.items()}
    if not by_item:
        return None
    rows = []
    for item, stored in islice(by_item.items(), _MOST_ITEMS):
        basis = "this model"
        if "reason" in stored:
            basis = f"nothing: {stored['reason']}"
        elif stored["captures"] > 1:
            sigma = wording.compact(math.sqrt(stored["noise_power"]), 3)
            basis = f"{counted(stored['captures'], 'capture')}, which show a σ of {sigma}"
        details = [
            f"{name.replace('_', ' ')} {wording.compact(stored[name], 2)}"
            for name in ("photon", "read_noise", "neighbours")
            if stored[name]
        ]
        kind = f"{stored['noise']} ({', '.join(details)})" if details else stored["noise"]
        rows.append([*map(Cell, (item, kind, wording.compact(stored["sigma"], 3), basis))])
    header = ["item", "noise", "σ", "scores rest on"]
    notes = [] if scores.source.kinds == ["signal"] else ["Images run from 0 to 1."]
    if any(stored["neighbours"] for stored in by_item.values()):
        notes.append("“Neighbours” is the correlation of the noise between samples along a row.")
    if len(by_item) > _MOST_ITEMS:
        notes.append(f"results.csv has all {len(by_item):,} items.")
    return Table(f"{wording.title(scores)}: the noise model", header, rows, notes, labels=2)
