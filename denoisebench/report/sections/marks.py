"""The cells that all tables share: names, scores with their marks, and why a score is absent."""

from dataclasses import replace

import numpy as np

from denoisebench.analysis.scores import Scores
from denoisebench.analysis.standing import Standing
from denoisebench.report.document import Cell
from denoisebench.report.sections import wording
from denoisebench.report.sections.quantities import Quantity

TOLD_MODEL = "(model)"
TIED, PARTIAL = "†", "‡"
FAILED = Cell("failed", tone="bad")


def level_header(scores: Scores) -> list[str]:
    """The headings of a source's levels."""
    return [wording.level_of(scores, level) for level in scores.levels]


def label_cell(scores: Scores, method: int) -> Cell:
    """A method's name, with what a reader must know to compare it with others."""
    record = scores.methods[method]
    name = wording.method_name(record)
    if any(each.is_more_than_sigma for each in scores.told if each.method == record.name):
        name += f" {TOLD_MODEL}"
    return Cell(name if scores.ranking.reliable[method] else f"{name} (not ranked)")


def score_cell(scores: Scores, standing: Standing, method: int, level: int) -> Cell:
    """An average with its interval and marks, or why there is none."""
    at = method, level
    if np.isnan(standing.average.value[at]):
        return absent_cell(scores, method, level)
    cell = wording.estimate_cell(standing.average[at], standing.metric.unit)
    return with_rank_marks(with_estimate_sign(cell, standing), standing, method, level)


def with_estimate_sign(cell: Cell, standing: Standing) -> Cell:
    """A score, with a sign if it is an estimate."""
    return replace(cell, text=wording.ABOUT + cell.text) if standing.metric.estimated else cell


def with_rank_marks(cell: Cell, standing: Standing, method: int, level: int) -> Cell:
    """A cell with the marks of a method's place at a level."""
    at = method, level
    mark = ""
    if standing.tied[at]:
        mark = TIED
    elif standing.partial[at]:
        mark = PARTIAL
    return replace(cell, mark=mark, tone="best" if standing.best[at] else "")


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
