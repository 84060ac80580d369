"""The notes below a table: what was averaged, what its marks mean, and what to beware of."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

import numpy as np

from denoisebench.analysis.expectations import ExpectedValue, quoted_as_better
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import Basis
from denoisebench.api.text import listed
from denoisebench.report.document import Cell
from denoisebench.report.sections import wording
from denoisebench.report.sections.marks import PARTIAL, TIED, TOLD_MODEL
from denoisebench.results.manifest import Manifest

_LEGEND = {
    TIED: "Tied with the best by paired tests at 5% over the whole table.",
    PARTIAL: "Not ranked, as it lacks cases that others have.",
}


def coverage(scores: Scores, standing: Standing) -> str:
    """What was averaged, and what the intervals cover."""
    if not standing.scored_items:
        return "There is nothing to average."
    counts = standing.covered.sum(axis=1)
    items = wording.counts(counts, "item")
    if counts.max() == standing.scored_items < len(scores.items):
        items = f"the {wording.counts(counts)} of {len(scores.items):,} items with a score"
    if standing.metric.estimated:
        across = " and the choice of items" if standing.averager.basis is Basis.ITEMS else ""
        averaged = f"{standing.averager.average.capitalize()} over {items}"
        text = f"{averaged}. The 95% interval covers the estimate's own error{across}."
        if standing.metric.unit == "dB":
            text += " Where the true error may be nearly zero, it stops 10 dB above the score."
        return text
    draws = wording.counts(standing.present.sum(axis=-1), "noise draw")
    if len(scores.items) > 1:
        draws += " each"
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
    return [f"The levels of {wording.title(scores)} have different items: {listed(parts)}."]


def mark_notes(rows: Sequence[Sequence[Cell]]) -> list[str]:
    """What the marks in these cells mean."""
    marks = {cell.mark for row in rows for whole in row for cell in whole.parts}
    return [f"{mark} {meaning}" for mark, meaning in _LEGEND.items() if mark in marks]


def quoted_note(manifest: Manifest, quoted: Sequence[ExpectedValue]) -> list[str]:
    """Where quoted values come from, if there are any."""
    cited = defaultdict(list)
    for each in quoted:
        cited[each.entry.citation].append(wording.denoiser_name(manifest, each.entry.denoiser))
    parts = (wording.cited(listed(names), where)[:-1] for where, names in cited.items())
    notes = [f"Quoted, not measured here: {'; '.join(parts)}."] if cited else []
    if any(each.is_limit for each in quoted):
        notes.append("A value that is quoted for every level is a limit, and is not ranked.")
    return notes


def oracle_note(scores: Scores, among: Container[str] | None = None) -> list[str]:
    """A warning, if any method, or any `among` these, was tuned on the scored data."""
    methods = (each for each in scores.methods if among is None or each.name in among)
    oracle = any(method.tuning == "oracle" for method in methods)
    oracle = oracle and not scores.source.estimated
    return ["An oracle was tuned on the scored data, which flatters it."] if oracle else []


def estimated_note(scores: Scores) -> list[str]:
    """What the sign before an estimated score means, if the scores are estimates."""
    if not scores.source.estimated:
        return []
    note = f"{wording.ABOUT} Estimated with no clean data, and not measured."
    if scores.ranking.is_unsupported:
        note += f" The noise in {wording.title(scores)} is overstated, so its scores are too good."
    return [note]


def told_notes(scores: Scores, among: Container[str] | None = None) -> Iterator[str]:
    """What the methods were told of the noise, unless that was its true σ."""
    yield from estimated_note(scores)
    told = [each for each in scores.told if among is None or each.method in among]
    if any(each.origin.endswith("estimated") for each in told):
        yield "Denoisers were told an estimate of the noise, made from each noisy item."
    if own := [each.method for each in told if each.origin.startswith(("set", "scaled"))]:
        names = (wording.denoiser_name(scores.manifest, name) for name in own)
        yield f"The suite set or scaled the σ of {listed(names)}."
    if any(each.is_more_than_sigma for each in told):
        yield f"{TOLD_MODEL} Given the noise model, and not only σ."


def better_quoted_note(
    scores: Scores, standing: Standing, quoted: Sequence[ExpectedValue]
) -> list[str]:
    """A warning, if the best that was measured is not the best that is known."""
    if not (better := quoted_as_better(standing, scores.levels, quoted)):
        return []
    names = listed(wording.denoiser_name(scores.manifest, name) for name in better)
    return [f"Only measured scores are ranked: a better one is quoted for {names}."]
