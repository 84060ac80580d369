"""The tables of scores: a row for each method, and a column for each noise level."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

import numpy as np

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores, Standing
from denoisebench.analysis.statistics import Basis
from denoisebench.report.document import Cell, Table
from denoisebench.report.sections import wording
from denoisebench.report.sections.findings import better_quoted
from denoisebench.report.sections.quantities import Quantity, gap_of
from denoisebench.results.manifest import Manifest

_MODEL = "(model)"
_TIED, PARTIAL = "†", "‡"
FAILED = Cell("failed", tone="bad")
_LEGEND = {
    _TIED: "Tied with the best by paired tests at 5% over the whole table.",
    PARTIAL: "Not ranked, as it lacks cases that others have.",
}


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
    notes += [*quoted_note(scores.manifest, context), *better_quoted(scores, standing, context)]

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
        note += " The intervals are wider by that much." * (paired and gap.unit == "dB")
    header = ["denoiser", *level_header(scores)]
    title = f"{wording.title(scores)}: {wording.gap_name(scores, gap)}"
    return Table(title, header, rows, [note, *oracle_note(scores)])


def coverage(scores: Scores, standing: Standing) -> str:
    """What was averaged, and what the intervals cover."""
    if not standing.scored_items:
        return "There is nothing to average."
    counts = standing.covered.sum(axis=1)
    items = wording.counts(counts, "item")
    if counts.max() == standing.scored_items < len(scores.items):
        items = f"the {wording.counts(counts)} of {len(scores.items):,} items with a score"
    if standing.metric.estimated:
        across = " and the choice of items" * (standing.averager.basis is Basis.ITEMS)
        averaged = f"{standing.averager.average.capitalize()} over {items}"
        return f"{averaged}. The 95% interval covers the estimate's own error{across}."
    draws = wording.counts(standing.present.sum(axis=-1), "noise draw")
    draws += " each" * (len(scores.items) > 1)
    averaged = f"{standing.averager.average.capitalize()} over {items}, {draws}"
    match standing.averager.basis:
        case Basis.ITEMS:
            return f"{averaged}, with a 95% interval across items."
        case Basis.NOISE:
            return f"{averaged}. The 95% interval covers the noise only, not the choice of items."
        case Basis.NOTHING:
            return f"{averaged}: too few for an interval."


def uneven_note(scores: Scores) -> list[str]:
    """A warning, if the levels were not all scored on the same items, as in a merged run."""
    scored = scores.ranking.covered
    levels = np.flatnonzero(scored.any(axis=1)).tolist()
    if (scored[levels] == scored.any(axis=0)).all():
        return []
    parts = (f"{scored[i].sum():,} at {wording.level_of(scores, scores.levels[i])}" for i in levels)
    return [f"The levels of {wording.title(scores)} have different items: {wording.listed(parts)}."]


def mark_notes(rows: Sequence[Sequence[Cell]]) -> list[str]:
    """What the marks in these cells mean."""
    marks = {cell.mark for row in rows for whole in row for cell in whole.parts}
    return [f"{mark} {meaning}" for mark, meaning in _LEGEND.items() if mark in marks]


def quoted_note(manifest: Manifest, quoted: Sequence[ExpectedValue]) -> list[str]:
    """Where quoted values come from, if there are any."""
    cited = defaultdict(list)
    for each in quoted:
        cited[each.entry.citation].append(wording.denoiser_name(manifest, each.entry.denoiser))
    parts = (wording.cited(wording.listed(names), where)[:-1] for where, names in cited.items())
    notes = [f"Quoted, not measured here: {'; '.join(parts)}."] * bool(cited)
    if any(each.is_limit for each in quoted):
        notes.append("A value that is quoted for every level is a limit, and is not ranked.")
    return notes


def level_header(scores: Scores) -> list[str]:
    """The headings of a source's levels."""
    return [wording.level_of(scores, level) for level in scores.levels]


def oracle_note(scores: Scores, among: Container[str] | None = None) -> list[str]:
    """A warning, if any method, or any `among` these, was tuned on the scored data."""
    methods = (each for each in scores.methods if among is None or each.name in among)
    oracle = any(method.tuning == "oracle" for method in methods)
    oracle = oracle and not scores.source.estimated
    return ["An oracle was tuned on the scored data, which flatters it."] if oracle else []


def estimated_note(scores: Scores) -> list[str]:
    """What the sign before an estimated score means, if the scores are estimates."""
    note = f"{wording.ABOUT} Estimated with no clean data, and not measured."
    if scores.ranking.is_unsupported:
        note += f" The noise in {wording.title(scores)} is overstated, so its scores are too good."
    return [note] * scores.source.estimated


def told_notes(scores: Scores, among: Container[str] | None = None) -> Iterator[str]:
    """What the methods were told of the noise, unless that was its true σ."""
    yield from estimated_note(scores)
    told = [each for each in scores.told if among is None or each.method in among]
    if any(each.origin.endswith("estimated") for each in told):
        yield "Denoisers were told an estimate of the noise, made from each noisy item."
    if own := [each.method for each in told if each.origin.startswith(("set", "scaled"))]:
        names = (wording.denoiser_name(scores.manifest, name) for name in own)
        yield f"The suite set or scaled the σ of {wording.listed(names)}."
    if any(each.is_more_than_sigma for each in told):
        yield f"{_MODEL} Given the noise model, and not only σ."


def label_cell(scores: Scores, method: int) -> Cell:
    """A method's name, with what a reader must know to compare it with others."""
    name = wording.method_name(scores.methods[method])
    if any(
        each.method == scores.methods[method].name and each.is_more_than_sigma
        for each in scores.told
    ):
        name += f" {_MODEL}"
    return Cell(name if scores.ranking.reliable[method] else f"{name} (not ranked)")


def score_cell(scores: Scores, standing: Standing, method: int, level: int) -> Cell:
    """An average with its interval and marks, or why there is none."""
    at = method, level
    if np.isnan(standing.average.value[at]):
        return absent_cell(scores, method, level)
    cell = wording.estimate_cell(standing.average[at], standing.metric.unit)
    return marked(about(cell, standing), standing, method, level)


def about(cell: Cell, standing: Standing) -> Cell:
    """A score, with a sign if it is an estimate."""
    return replace(cell, text=wording.ABOUT + cell.text) if standing.metric.estimated else cell


def marked(cell: Cell, standing: Standing, method: int, level: int) -> Cell:
    """A cell with the marks of a method's place at a level."""
    at = method, level
    return replace(
        cell,
        mark=_TIED if standing.tied[at] else PARTIAL if standing.partial[at] else "",
        tone="best" if standing.best[at] else "",
    )


def gap_cell(scores: Scores, gap: Quantity, method: int, level: int) -> Cell:
    """A gap with its interval, or why there is none."""
    if not gap.known[method, level]:
        return absent_cell(scores, method, level)
    return wording.estimate_cell(gap.average[method, level], gap.unit)


def absent_cell(scores: Scores, method: int, level: int) -> Cell:
    """Why there is no score."""
    if scores.failed[method, level]:
        return FAILED
    return Cell("skipped" if scores.skipped[method, level] else wording.ABSENT, tone="quiet")
