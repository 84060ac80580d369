"""`summary.md`: the report without its figures, so that it stands alone."""

from itertools import zip_longest

from denoisebench.report.document import SLASH, Cell, Document, Statement, Table
from denoisebench.report.escape import markdown as escape


def to_markdown(document: Document) -> str:
    """The report's text and tables."""
    parts = [f"# {escape(document.title)}", *map(escape, document.description.split("\n\n"))]
    for section in document.text_only().sections:
        parts.append(f"## {section.title}")
        parts += [_table(block) for block in section.blocks if isinstance(block, Table)]
        parts.append("\n".join(_item(b) for b in section.blocks if isinstance(b, Statement)))
    return "\n\n".join(filter(None, parts)) + "\n"


def _item(statement: Statement) -> str:
    lead = f"**{escape(statement.lead)}**: " if statement.lead else ""
    return f"- {lead}{escape(statement.text)}"


def _table(table: Table) -> str:
    rule = ["---" if index < table.labels else "---:" for index in range(len(table.header))]
    pairs = zip_longest(table.groups, table.header)
    header = [escape(", ".join(filter(None, headings))) for headings in pairs]
    rows = [header, rule, *(map(_cell, row) for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = [
        f"### {escape(table.title)}",
        grid,
        escape(table.legend(second="The second is in italics.")),
    ]
    return "\n\n".join(filter(None, parts))


def _cell(cell: Cell) -> str:
    return SLASH.join(map(_value, cell.parts))


def _value(cell: Cell) -> str:
    stars = {"best": "**", "second": "*"}.get(cell.tone, "")
    text = f"{stars}{escape(cell.text)}{stars}"
    mark = f"**{cell.mark}**" if cell.tone == "bad" and cell.mark else cell.mark
    return " ".join(filter(None, (text, cell.aside, mark)))
