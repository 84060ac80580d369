"""Tables in any layout: denoisers, sources, levels and items, each in the rows or the columns."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.scores import Scores, median_seconds
from denoisebench.api.errors import Status
from denoisebench.report.document import Cell, Statement, Table
from denoisebench.report.sections import legends, marks, wording
from denoisebench.report.sections.pivot_cells import Cells
from denoisebench.report.sections.selection import Heading, Point, Selection, ShownMethod
from denoisebench.results.row import grouped
from denoisebench.suite.report import Dimension, TableSection

MOST_CELLS = 10_000

_Key = tuple[Heading, ...]
"""A row or a column, by its heading along each of its dimensions."""
_Content = tuple[Point, ShownMethod]
_Grid = dict[_Key, dict[_Key, _Content]]
"""By row, and then by column."""
_HEADINGS = {"source": "source", "item": "item", "level": "noise", "denoiser": "denoiser"}


def pivot_table(
    section: TableSection, scenarios: Sequence[Scores], verdicts: Sequence[ExpectedValue]
) -> Table | Statement | None:
    """The table that a section describes, or None if the run has nothing for it."""
    chosen = Selection(section, scenarios, verdicts)
    if not chosen.points or not chosen.shown_methods:
        return None
    if (size := len(chosen.points) * len(chosen.shown_methods)) > MOST_CELLS:
        text = f"A table would have {size:,} cells, past the limit of {MOST_CELLS:,}."
        return Statement(f"{text} Choose fewer items, levels or denoisers.", tone="quiet")
    down, across, constant = _layout(section, chosen.points)
    grid = _grid(chosen, down, across)
    columns = sorted({column for row in grid.values() for column in row})
    names = scenarios[0].manifest.report.names
    extras = list(section.facts)
    if section.time:
        extras.append(names.get("time", "time"))
    rows = list(_rows(section, chosen, grid, columns))
    metrics = " / ".join(map(wording.metric_name, chosen.metrics))
    own = [column[-1].text if column else metrics for column in columns]
    above = [", ".join(heading.text for heading in column[:-1]) for column in columns]
    title = f"{metrics} on each item" if section.is_by_item else metrics
    return Table(
        section.caption or (f"{', '.join(constant)}: {title}" if constant else title),
        [*(names.get(name, _HEADINGS[name]) for name in down), *own, *extras],
        rows,
        list(dict.fromkeys([*_notes(section, chosen), *legends.mark_notes(rows)])),
        labels=len(down),
        groups=[*[""] * len(down), *above, *[""] * len(extras)] if any(above) else (),
        label=section.label or "",
    )


def _grid(chosen: Selection, down: Sequence[Dimension], across: Sequence[Dimension]) -> _Grid:
    grid: _Grid = defaultdict(dict)
    for point in chosen.points:
        for place, shown in enumerate(chosen.shown_methods):
            headings = {**point.headings, "denoiser": Heading(place, shown.title)}
            row, column = (tuple(headings[name] for name in side) for side in (down, across))
            grid[row][column] = point, shown
    return grid


def _rows(
    section: TableSection, chosen: Selection, grid: _Grid, columns: Sequence[_Key]
) -> Iterator[list[Cell]]:
    """Each row of scores and, if the section asks for one, a row of expected values below it."""
    cells, blank = Cells(section, chosen), Cell("")
    for row, contents in sorted(grid.items()):
        labels = [Cell(heading.text) for heading in row]
        scores = [cells.scores(*contents[at]) if at in contents else blank for at in columns]
        extras = list(_extras(section, chosen, list(contents.values())))
        yield [*labels, *scores, *extras]
        if section.expected:
            values = [cells.expected(*contents[at]) if at in contents else blank for at in columns]
            if any(cell.text for cell in values):
                name = Cell(section.expected, tone="quiet")
                yield [*labels[:-1], name, *values, *(blank for _ in extras)]


def _layout(
    section: TableSection, points: Sequence[Point]
) -> tuple[list[Dimension], list[Dimension], list[str]]:
    """The dimensions of the rows and of the columns, and the headings that all cells share."""
    down, across, constant = section.row_dimensions, list(section.columns), list[str]()
    for name in ("level", "source"):
        if name not in (*down, *across):
            headings = {point.headings[name].text for point in points}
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
    shown = contents[0][1]
    for texts in section.facts.values():
        yield Cell(next((texts[name] for name in shown.names if name in texts), wording.ABSENT))
    if section.time:
        yield _time(shown, chosen.shown_methods, {point.scores for point, _ in contents})


def _time(shown: ShownMethod, rivals: Sequence[ShownMethod], scenarios: Iterable[Scores]) -> Cell:
    """Marked if others were timed on more cases, which may be larger or smaller ones."""
    ok = (row for scores in scenarios for row in scores.rows if row.status == Status.OK)
    by_method = grouped(ok, "method")
    own = [row for row in by_method.get(shown.names[0], ()) if not math.isnan(row.seconds)]
    is_partial = 0 < len(own) < max(len(by_method.get(each.names[0], ())) for each in rivals)
    return Cell(wording.duration(median_seconds(own)), mark=marks.PARTIAL if is_partial else "")


def _notes(section: TableSection, chosen: Selection) -> Iterator[str]:
    scenarios, manifest = chosen.scenarios, chosen.scenarios[0].manifest
    measured = [each for each in chosen.shown_methods if each.method is not None]
    names = {each.names[0] for each in measured}
    coverage = {legends.coverage(each, each.ranking) for each in scenarios}
    if section.intervals:
        yield coverage.pop() if len(coverage) == 1 else "Intervals are 95%."
    elif manifest.protocol.average != "mean" or not (section.caption or section.is_by_item):
        yield f"Each average is the {manifest.protocol.average} over the items."
    else:
        yield ""
    for scores in scenarios:
        yield from legends.uneven_note(scores)
        yield from (*legends.oracle_note(scores, names), *legends.told_notes(scores, names))
    yield from legends.quoted_note(
        manifest, chosen.given_for([each for each in chosen.shown_methods if each.method is None])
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
