"""The tables of scores: a row for each method, and a column for each noise level."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import Basis
from denoisebench.report.document import Cell, Table
from denoisebench.report.sections import wording
from denoisebench.report.sections.legends import (
    better_quoted_note,
    coverage,
    mark_notes,
    oracle_note,
    quoted_note,
    told_notes,
    uneven_note,
)
from denoisebench.report.sections.marks import gap_cell, label_cell, level_header, score_cell
from denoisebench.report.sections.quantities import gap_of


def score_table(scores: Scores, standing: Standing, context: Sequence[ExpectedValue]) -> Table:
    """`context` holds values from elsewhere, which get rows below the measured ones."""
    header = ["denoiser", *level_header(scores)]
    rows = [
        [
            label_cell(scores, method),
            *(score_cell(scores, standing, method, level) for level in range(len(scores.levels))),
        ]
        for method in range(len(scores.methods))
    ]
    notes = [
        coverage(scores, standing),
        *uneven_note(scores),
        *mark_notes(rows),
        *oracle_note(scores),
        *told_notes(scores),
    ]

    quoted: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    for verdict in context:
        quoted[verdict.entry.denoiser, verdict.entry.citation][verdict.level] = verdict.expected
    for (name, _), values in quoted.items():
        texts = [
            wording.score(values.get(level, math.nan), standing.metric.unit)
            for level in scores.levels
        ]
        label = wording.quoted_name(scores.manifest, name)
        rows.append([Cell(text, tone="quiet") for text in [label, *texts]])
    notes += [
        *quoted_note(scores.manifest, context),
        *better_quoted_note(scores, standing, context),
    ]

    if standing is scores.ranking and not np.isnan(scores.seconds).all():
        header.append("time")
        for row, seconds in zip(rows, [*scores.seconds, *[math.nan] * len(quoted)], strict=True):
            row.append(Cell(wording.duration(seconds), tone="quiet"))
    metric = standing.metric
    title = f"{wording.title(scores)}: {wording.metric_name(metric)}, {metric.better} is better"
    return Table(title, header, rows, notes)


def gap_table(scores: Scores, gap: Gap) -> Table:
    """Each method's gap to the optimum."""
    quantity = gap_of(scores, gap)
    rows = [
        [label_cell(scores, method)]
        + [gap_cell(scores, quantity, method, level) for level in range(len(scores.levels))]
        for method in np.flatnonzero(gap.known.any(axis=1)).tolist()
    ]
    paired = scores.ranking.averager.basis is not Basis.NOTHING
    name = wording.method_name(scores.methods[gap.optimum])
    metric = wording.metric_title(scores.standings[gap.metric].metric)
    ratio = f"10 log10 of the mean {metric} over that of {name}"
    note = ratio if gap.is_ratio else f"How much worse {metric} is than with {name}"
    note += ", with a paired 95% interval." if paired else "."
    if excess := gap.excess.max():
        note += f" {name} is sampled, and up to {excess:.2%} of its MSE is Monte Carlo error."
        if paired and gap.unit == "dB":
            note += " The intervals are wider by that much."
    header = ["denoiser", *level_header(scores)]
    title = f"{wording.title(scores)}: {wording.gap_name(scores, gap)}"
    return Table(title, header, rows, [note, *oracle_note(scores)])
