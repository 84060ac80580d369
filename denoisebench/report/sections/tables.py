"""The tables of scores: a row for each method, and a column for each noise level."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores, Standing
from denoisebench.analysis.statistics import Basis, mean
from denoisebench.api.text import counted
from denoisebench.report.document import Cell, Table
from denoisebench.report.sections import wording

_MOST_ITEMS = 12
_MODEL = "(model)"
_TIED, _PARTIAL = "†", "‡"
_LEGEND = {
    _TIED: "Tied with the best by paired tests at 5% over the whole table.",
    _PARTIAL: "Not ranked, as it lacks cases that others have.",
}


def score_table(scores: Scores, standing: Standing, context: Sequence[ExpectedValue]) -> Table:
    """`context` holds values from elsewhere, which get rows below the measured ones."""
    header = ["denoiser", *level_header(scores)]
    rows = [
        [
            _label(scores, method),
            *(_score(scores, standing, method, level) for level in range(len(scores.levels))),
        ]
        for method in range(len(scores.methods))
    ]
    marks = {cell.mark for row in rows for cell in row}
    notes = [
        coverage(scores, standing),
        *(f"{mark} {meaning}" for mark, meaning in _LEGEND.items() if mark in marks),
        *oracle_note(scores),
        *_told_notes(scores),
    ]

    quoted: dict[tuple[str, str], dict[float, float]] = defaultdict(dict)
    for verdict in context:
        quoted[verdict.entry.denoiser, verdict.entry.citation][verdict.level] = verdict.expected
    cited = defaultdict(list)
    for (name, citation), values in quoted.items():
        texts = [
            wording.score(values.get(level, math.nan), standing.metric.unit)
            for level in scores.levels
        ]
        rows.append([Cell(text, tone="quiet") for text in [f"{name} (quoted)", *texts]])
        cited[citation].append(name)
    notes += [
        wording.cited(f"Quoted, not measured here: {wording.listed(names)}", citation)
        for citation, names in cited.items()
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
    rows = [
        [_label(scores, method)]
        + [
            wording.estimate_cell(gap.estimate[method, level], gap.unit)
            if gap.known[method, level]
            else _absent(scores, method, level)
            for level in range(len(scores.levels))
        ]
        for method in np.flatnonzero(gap.known.any(axis=1)).tolist()
    ]
    paired = scores.ranking.averager.basis is not Basis.NOTHING
    name = wording.method_name(scores.methods[gap.optimum])
    ratio = f"10 log10 of the mean {gap.metric} over that of {name}"
    note = ratio if gap.is_ratio else f"How much worse {gap.metric} is than with {name}"
    note += ", with a paired 95% interval." if paired else "."
    header = ["denoiser", *level_header(scores)]
    title = f"{wording.title(scores)}: {wording.gap_name(scores, gap)}"
    return Table(title, header, rows, [note, *oracle_note(scores)])


def item_table(scores: Scores) -> Table | None:
    """The ranking metric on each item, for a few items whose names mean something."""
    if scores.source.synthetic or not 1 < len(scores.items) <= _MOST_ITEMS:
        return None
    standing = scores.ranking
    values = mean(standing.cases)
    rows = [
        [Cell(item), _label(scores, method)]
        + [Cell(wording.score(value, standing.metric.unit)) for value in values[method, :, index]]
        for index, item in enumerate(scores.items)
        for method in range(len(scores.methods))
    ]
    title = f"{wording.title(scores)}: {wording.metric_name(standing.metric)} on each item"
    header = ["item", "denoiser", *level_header(scores)]
    return Table(title, header, rows, oracle_note(scores), labels=2)


def coverage(scores: Scores, standing: Standing) -> str:
    """What was averaged, and what the intervals cover."""
    scored = standing.scored_items
    if not scored:
        return "There is nothing to average."
    items = counted(len(scores.items), "item")
    if scored < len(scores.items):
        items = f"the {scored:,} of {items} with a score"
    draws = counted(scores.repeats, "noise draw") + " each" * (len(scores.items) > 1)
    averaged = f"{standing.averager.average.capitalize()} over {items}, {draws}"
    match standing.averager.basis:
        case Basis.ITEMS:
            return f"{averaged}, with a 95% interval across items."
        case Basis.NOISE:
            return f"{averaged}. The 95% interval covers the noise only, not the choice of items."
        case Basis.NOTHING:
            return f"{averaged}: too few for an interval."


def level_header(scores: Scores) -> list[str]:
    """The headings of a source's levels."""
    return [wording.level_of(scores, level) for level in scores.levels]


def oracle_note(scores: Scores) -> list[str]:
    """A warning, if any method was tuned on the scored data."""
    oracle = any(method.tuning == "oracle" for method in scores.methods)
    return ["An oracle was tuned on the scored data, which flatters it."] if oracle else []


def _told_notes(scores: Scores) -> Iterator[str]:
    if any(each.origin.endswith("estimated") for each in scores.told):
        yield "Denoisers were told an estimate of the noise, made from each noisy item."
    if own := [each.method for each in scores.told if each.origin.startswith(("set", "scaled"))]:
        yield f"The suite set or scaled the σ of {wording.listed(own)}."
    if any(each.is_more_than_sigma for each in scores.told):
        yield f"{_MODEL} Given the noise model, and not only σ."


def _label(scores: Scores, method: int) -> Cell:
    name = wording.method_name(scores.methods[method])
    if any(
        each.method == scores.methods[method].name and each.is_more_than_sigma
        for each in scores.told
    ):
        name += f" {_MODEL}"
    return Cell(name if scores.ranking.reliable[method] else f"{name} (not ranked)")


def _score(scores: Scores, standing: Standing, method: int, level: int) -> Cell:
    at = method, level
    if np.isnan(standing.average.value[at]):
        return _absent(scores, method, level)
    return replace(
        wording.estimate_cell(standing.average[at], standing.metric.unit),
        mark=_TIED if standing.tied[at] else _PARTIAL if standing.partial[at] else "",
        tone="best" if standing.best[at] else "",
    )


def _absent(scores: Scores, method: int, level: int) -> Cell:
    if scores.failed[method, level]:
        return Cell("failed", tone="bad")
    return Cell("skipped" if scores.skipped[method, level] else wording.ABSENT, tone="quiet")
