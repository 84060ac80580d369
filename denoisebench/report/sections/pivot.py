"""Tables in any layout: denoisers, sources, levels and items, each in the rows or the columns."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.scores import Scores
from denoisebench.api.errors import Status
from denoisebench.report.document import Cell, Statement, Table
from denoisebench.report.sections import tables, wording
from denoisebench.report.sections.selection import Entrant, Point, Selection
from denoisebench.suite.report import Dimension, TableSection

MOST_CELLS = 10_000

_Key = tuple[tuple[int, str], ...]
"""A row or a column. For each of its dimensions it has a place in the order, and a heading."""
_Content = tuple[Point, Entrant]
_HEADINGS = {"source": "source", "item": "item", "level": "noise", "denoiser": "denoiser"}


def pivot_table(
    section: TableSection, scenarios: Sequence[Scores], verdicts: Sequence[ExpectedValue]
) -> Table | Statement | None:
    """The table that a section describes, or None if the run has nothing for it."""
    chosen = Selection(section, scenarios, verdicts)
    if not (size := chosen.points and len(chosen.points) * len(chosen.entrants)):
        return None
    if size > MOST_CELLS:
        text = f"A table would have {size:,} cells, past the limit of {MOST_CELLS:,}."
        return Statement(f"{text} Choose fewer items, levels or denoisers.", tone="quiet")
    down, across, constant = _layout(section, chosen.points)
    grid: dict[_Key, dict[_Key, _Content]] = defaultdict(dict)
    for point in chosen.points:
        for place, entrant in enumerate(chosen.entrants):
            headings = {**point.headings, "denoiser": (place, entrant.title)}
            row, column = (tuple(headings[name] for name in side) for side in (down, across))
            grid[row][column] = point, entrant
    columns = sorted({column for row in grid.values() for column in row})

    names = scenarios[0].manifest.report.names
    extras = [*section.facts, *[names.get("time", "time")] * section.time]
    rows = []
    for row, contents in sorted(grid.items()):
        labels = [Cell(text) for _, text in row]
        cells = [chosen.cell(*contents[c]) if c in contents else Cell("") for c in columns]
        rows.append([*labels, *cells, *_extras(section, chosen, list(contents.values()))])
        if section.expected:
            cells = [chosen.expected(*contents[c]) if c in contents else Cell("") for c in columns]
            name = Cell(section.expected, tone="quiet")
            if any(cell.text for cell in cells):
                rows.append([*labels[:-1], name, *cells, *[Cell("")] * len(extras)])

    metrics = " / ".join(map(wording.metric_name, chosen.metrics))
    own = [column[-1][1] if column else metrics for column in columns]
    above = [", ".join(text for _, text in column[:-1]) for column in columns]
    title = metrics + " on each item" * section.is_by_item
    return Table(
        section.caption or (f"{', '.join(constant)}: {title}" if constant else title),
        [*(names.get(name, _HEADINGS[name]) for name in down), *own, *extras],
        rows,
        list(dict.fromkeys([*_notes(section, chosen), *tables.mark_notes(rows)])),
        labels=len(down),
        groups=[*[""] * len(down), *above, *[""] * len(extras)] if any(above) else (),
        label=section.label or "",
    )


def _layout(
    section: TableSection, points: Sequence[Point]
) -> tuple[list[Dimension], list[Dimension], list[str]]:
    """The dimensions of the rows and of the columns, and the headings that all cells share."""
    down, across, constant = section.row_dimensions, list(section.columns), list[str]()
    for name in ("level", "source"):
        if name not in (*down, *across):
            headings = {point.headings[name][1] for point in points}
            if len(headings) > 1:
                across.insert(0, name)
            else:
                constant.insert(0, headings.pop())
    if "denoiser" not in (*down, *across):
        across.append("denoiser")
    return down, across, constant


def _extras(
    section: TableSection, chosen: Selection, contents: Sequence[_Content]
) -> Iterator[Cell]:
    """A row's facts and time. It is one denoiser's."""
    entrant = contents[0][1]
    for texts in section.facts.values():
        yield Cell(next((texts[name] for name in entrant.names if name in texts), wording.ABSENT))
    if section.time:
        yield _time(entrant, chosen.entrants, {point.scores for point, _ in contents})


def _time(entrant: Entrant, rivals: Sequence[Entrant], scenarios: Iterable[Scores]) -> Cell:
    """Marked if others were timed on more cases, which may be larger or smaller ones."""
    rows = pd.concat([scores.rows[["method", "status", "seconds"]] for scores in scenarios])
    rows = rows[(rows["status"] == Status.OK) & rows["method"].isin([r.names[0] for r in rivals])]
    own = rows["seconds"][rows["method"] == entrant.names[0]].dropna()
    is_partial = 0 < len(own) < rows["method"].value_counts().max()
    return Cell(wording.duration(float(own.median())), mark=tables.PARTIAL * bool(is_partial))


def _notes(section: TableSection, chosen: Selection) -> Iterator[str]:
    scenarios, manifest = chosen.scenarios, chosen.scenarios[0].manifest
    measured = [each for each in chosen.entrants if each.method is not None]
    names = {each.names[0] for each in measured}
    coverage = {tables.coverage(each, each.ranking) for each in scenarios}
    if section.intervals:
        yield coverage.pop() if len(coverage) == 1 else "Intervals are 95%."
    elif manifest.protocol.average != "mean" or not (section.caption or section.is_by_item):
        yield f"Each average is the {manifest.protocol.average} over the items."
    else:
        yield ""
    for scores in scenarios:
        yield from tables.uneven_note(scores)
        yield from (*tables.oracle_note(scores, names), *tables.told_notes(scores, names))
    yield from tables.quoted_note(
        manifest, chosen.given_for([each for each in chosen.entrants if each.method is None])
    )
    if section.expected and (citations := _citations(chosen.given_for(measured))):
        yield f"Rows marked {section.expected} are not ranked, and are from {citations}."
    if section.time and len(manifest.timing) > 1:
        yield "Times were taken under different conditions, so they do not compare."
    elif section.time:
        yield "Each time is the median for one item."


def _citations(verdicts: Iterable[ExpectedValue]) -> str:
    cited = (each.entry.citation.strip().rstrip(".") for each in verdicts)
    return "; ".join(dict.fromkeys(filter(None, cited)))
