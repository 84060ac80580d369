"""Measured values beside published or theoretical ones, laid out as a paper's table is."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from denoisebench.analysis.expectations import ExpectedValue, Outcome
from denoisebench.api.text import listed
from denoisebench.report.document import Cell, Statement, Table, Tone
from denoisebench.report.sections import wording
from denoisebench.results.manifest import Manifest

_Place = tuple[str | None, float]
"""An item, or None for the average, and a level."""
_MOST_MISSES = 5
_GAP = "the gap to the optimum"
_TONES: dict[Outcome, Tone] = {Outcome.MET: "good", Outcome.MISSED: "bad"}
_RULES = {
    "within": "{names} must be within {tolerance} of the expected value",
    "at-least": "{names} may be at most {tolerance} below the expected value",
    "at-most": "{names} may be at most {tolerance} above the expected value",
    "none": "for {names}, the value in brackets is context only",
}
_REASONS = {
    "denoiser": "{0.entry.denoiser} was not run",
    "level": "the level {0.level:g} was not run",
    "item": "{0.entry.item} was not scored",
    "failed": "{0.entry.denoiser} has failed cases",
    "gap": "{0.entry.denoiser} has no gap, for want of its scores or the optimum's",
    "score": "{0.entry.denoiser} has cases with no {0.metric}",
}
_EXACT_RULES = _RULES | {
    "within": "{names} must equal the expected value",
    "at-least": "{names} must reach the expected value",
    "at-most": "{names} must not exceed the expected value",
}


def tally(manifest: Manifest, verdicts: Sequence[ExpectedValue]) -> Iterator[Statement]:
    """How many expected values were met, and the first few misses, on the sources that were run."""
    counts = Counter(verdict.outcome for verdict in verdicts if verdict.reason != "source")
    checks = (Outcome.MET, Outcome.MISSED, Outcome.NOT_CHECKED)
    if text := ", ".join(f"{counts[outcome]} {outcome}" for outcome in checks if counts[outcome]):
        tone: Tone = "bad" if counts[Outcome.MISSED] else ""
        yield Statement(f"{text}.", lead="Expected values", tone=tone)
    for miss in [each for each in verdicts if each.outcome is Outcome.MISSED][:_MOST_MISSES]:
        entry = miss.entry
        scenario = wording.scenario_name(manifest, entry.item or miss.source, miss.noise)
        metric = wording.metric_title(wording.metric_named(manifest, miss.metric, miss.source))
        metric = _GAP if entry.gap else metric
        rule = _rule(entry.check, "it", wording.compact(entry.tolerance))
        yield Statement(
            f"{wording.denoiser_name(manifest, entry.denoiser)} on {scenario} at "
            f"{wording.level_name(manifest, miss.noise, miss.level)}: {metric} is "
            f"{wording.compact(miss.measured)}, but {rule}, "
            f"{wording.compact(miss.expected)}.",
            lead="Missed",
            tone="bad",
        )


def expected_tables(manifest: Manifest, verdicts: Sequence[ExpectedValue]) -> Iterator[Table]:
    """A table for each scenario and metric that has expected values."""
    groups = defaultdict(list)
    for verdict in verdicts:
        if verdict.reason != "source":  # The findings say that it was left out.
            groups[verdict.source, verdict.noise, verdict.metric, verdict.entry.gap].append(verdict)
    for group in groups.values():
        yield _table(manifest, group)


def _table(manifest: Manifest, verdicts: Sequence[ExpectedValue]) -> Table:
    noise = verdicts[0].noise
    source = wording.scenario_name(manifest, verdicts[0].source, noise)
    metric = wording.metric_named(manifest, verdicts[0].metric, verdicts[0].source)
    is_gap = verdicts[0].entry.gap
    quantity = _GAP if is_gap else wording.metric_name(metric)
    unit = "dB" if is_gap else metric.unit
    sign = wording.ABOUT if metric.estimated else ""
    heading = quantity if metric.estimated else f"{quantity} as measured"
    # A denoiser with two expectations for one cell gets a second column.
    seen: Counter[object] = Counter()
    columns: dict[tuple[str, int], dict[_Place, ExpectedValue]] = defaultdict(dict)
    for verdict in verdicts:
        place = verdict.entry.item, verdict.level
        columns[verdict.entry.denoiser, seen[verdict.entry.denoiser, place]][place] = verdict
        seen[verdict.entry.denoiser, place] += 1

    items = list(dict.fromkeys(verdict.entry.item for verdict in verdicts))
    places = dict.fromkeys((verdict.entry.item, verdict.level) for verdict in verdicts)
    labels = ["item", "noise"] if any(items) else ["noise"]
    rows = []
    for item, level in sorted(places, key=lambda place: items.index(place[0])):
        row = [Cell(item or "all items")] if any(items) else []
        row.append(Cell(wording.level_name(manifest, noise, level)))
        rows.append(row + [_cell(each.get((item, level)), unit, sign) for each in columns.values()])
    return Table(
        f"{source}: {heading}, and (as expected)",
        [*labels, *(wording.denoiser_name(manifest, name) for name, _ in columns)],
        rows,
        list(_notes(verdicts)),
        labels=len(labels),
    )


def _cell(verdict: ExpectedValue | None, unit: str, sign: str) -> Cell:
    if verdict is None:
        return Cell("")
    outcome = verdict.outcome
    return Cell(
        "" if math.isnan(verdict.measured) else sign + wording.score(verdict.measured, unit),
        f"({wording.score(verdict.expected, unit)})",
        "" if outcome is Outcome.CONTEXT else outcome.value,
        _TONES.get(outcome, ""),
    )


def _notes(verdicts: Sequence[ExpectedValue]) -> Iterator[str]:
    entries = defaultdict(list)
    for each in verdicts:
        entries[each.entry.citation, each.entry.check, each.entry.denoiser].append(each.entry)
    alike: dict[str, dict[tuple[str, str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for (citation, check, name), group in entries.items():
        tolerances = [entry.tolerance for entry in group]
        span = wording.span(map(wording.compact, (min(tolerances), max(tolerances))))
        alike[citation][check, span].append(name)
    for citation, groups in alike.items():
        rules = [
            _rule(check, listed(names, most=12), span) for (check, span), names in groups.items()
        ]
        yield wording.cited("; ".join(rules), citation)
    unchecked = (each for each in verdicts if each.outcome is Outcome.NOT_CHECKED)
    if reasons := [_REASONS[each.reason].format(each) for each in unchecked if each.reason]:
        yield f"Not checked, as {listed(reasons)}."


def _rule(check: str, names: str, tolerance: str) -> str:
    rules = _EXACT_RULES if tolerance == "0" else _RULES
    return rules[check].format(names=names, tolerance=tolerance)
