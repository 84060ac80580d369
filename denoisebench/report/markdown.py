"""`summary.md`: the report without its figures, so that it stands alone."""

from denoisebench.report.document import Cell, Document, Statement, Table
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
    rows = [map(escape, table.header), rule, *(map(_cell, row) for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    parts = [f"### {escape(table.title)}", grid, escape(table.legend())]
    return "\n\n".join(filter(None, parts))


def _cell(cell: Cell) -> str:
    text = f"**{escape(cell.text)}**" if cell.tone == "best" else escape(cell.text)
    mark = f"**{cell.mark}**" if cell.tone == "bad" and cell.mark else cell.mark
    return " ".join(filter(None, (text, cell.aside, mark)))
