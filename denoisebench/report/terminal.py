"""The summary that `denoisebench run` prints."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from denoisebench.report.document import (
    FINDINGS,
    GUTTER,
    SLASH,
    Cell,
    Statement,
    Table,
    stack_width,
)
from denoisebench.report.escape import plain
from denoisebench.report.sections.outline import compose
from denoisebench.results.run import Run

_STYLES = {
    "": "",
    "best": "bold",
    "second": "underline",
    "good": "green",
    "bad": "red",
    "quiet": "dim",
}
_BEST = "*"


def print_summary(run: Run, console: Console) -> None:
    """Print the tables and then the findings, which so stay on the screen."""
    sections = compose(run, brief=True).sections
    for section in sorted(sections, key=lambda section: section.title == FINDINGS):
        if isinstance(section.blocks[0], Statement):
            console.print()
        for block in section.blocks:
            if isinstance(block, Table):
                _print_table(block, console)
            elif isinstance(block, Statement):
                lead = f"{plain(block.lead)}: " if block.lead else ""
                text = Text.assemble((lead, "bold"), plain(block.text), style=_STYLES[block.tone])
                console.print(text, soft_wrap=not console.is_terminal)


def _print_table(table: Table, console: Console) -> None:
    console.print(Text(f"\n{plain(table.title)}", "bold"))
    for number, part in enumerate(_fitted(table, console.width)):
        if number:
            console.print()
        if part.title not in ("", table.title):
            console.print(Text(plain(part.title)))
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        columns = []
        for index, name in enumerate(part.header):
            cells = [row[index] for row in part.rows]
            width = part.column_width(index)
            heading = Text(plain(name))
            if index < part.labels:
                columns.append([Text(plain(cell.text), _STYLES[cell.tone]) for cell in cells])
            else:
                heading.justify = "center"
                columns.append(_joined(part.stacks(index)))
            grid.add_column(heading, overflow="fold", width=width)
        for row in zip(*columns, strict=True):
            grid.add_row(*row)
        if part.groups:
            console.print(_group_headings(part))
        console.print(grid)
    # Bold does not survive in a log.
    second = "The second is underlined." if console.is_terminal else ""
    if legend := table.legend(f"{_BEST} Best.", second):
        console.print(Text(plain(legend), "dim"))


def _fitted(table: Table, width: int) -> list[Table]:
    """Keep rows whole if turning the first column into headings is enough for that."""
    parts = list(table.split(width))
    if len(parts) == 1 or table.labels == 1:
        return parts
    groups = [
        Table(name, table.header[1:], [row[1:] for row in rows], groups=table.groups[1:])
        for name, rows in groupby(table.rows, lambda row: row[0].text)
    ]
    return groups if all(len(list(group.split(width))) == 1 for group in groups) else parts


def _group_headings(table: Table) -> Text:
    """Each is centred over its columns."""
    headings = []
    for name, columns in table.spans():
        width = sum(table.column_width(index) + GUTTER for index in columns) - GUTTER
        heading = Text(plain(name), "bold")
        heading.truncate(width, overflow="ellipsis")
        heading.align("center", width)
        headings.append(heading)
    return Text(" " * GUTTER).join(headings)


def _joined(stacks: Sequence[Sequence[Cell]]) -> list[Text]:
    """The cells of a column, with the values before and after each slash lined up."""
    lines = _aligned(stacks[0])
    width = 0
    for before, stack in pairwise(stacks):
        width += stack_width(before)
        for line, cell, text in zip(lines, stack, _aligned(stack), strict=True):
            if cell.text:
                line.align("left", width)
                line.append(SLASH).append(text)
        width += len(SLASH)
    return lines


def _aligned(cells: Sequence[Cell]) -> list[Text]:
    """Line up the values of a column, and likewise its asides and its marks."""
    parts = [
        (plain(cell.text), cell.aside, _BEST if cell.tone == "best" else cell.mark)
        for cell in cells
    ]
    values, asides = (max(len(part[index]) for part in parts) for index in (0, 1))
    return [
        Text.assemble(
            " " * (values - len(text)),
            (text, _STYLES[cell.tone]),
            (aside.rjust(asides + bool(asides and values)), "dim"),
            (f" {mark}" if len(mark) > 1 else mark, _STYLES[cell.tone]),
        )
        for cell, (text, aside, mark) in zip(cells, parts, strict=True)
    ]
