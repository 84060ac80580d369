"""`tables.tex`: booktabs tables to `\\input` into a paper."""

from denoisebench.report.document import Cell, Document, Table
from denoisebench.report.latex_text import latex as escape

_WIDTH = 92
"""The characters that fit across the text of the article class."""
_ROWS_ON_A_PAGE = 42
_FLOATS_IN_A_ROW = 12
"""LaTeX stops with an error when too many are waiting for a place."""


def to_latex(document: Document) -> str:
    """The tables of the sections that are typeset."""
    tables = [
        _float(table, part, first_row)
        for section in document.sections
        for table in section.blocks
        if section.typeset and isinstance(table, Table)
        for part in table.split(_WIDTH)
        for first_row in range(0, len(part.rows), _ROWS_ON_A_PAGE)
    ]
    for index in range(_FLOATS_IN_A_ROW, len(tables), _FLOATS_IN_A_ROW):
        tables[index] = f"\\clearpage\n{tables[index]}"
    return "\n\n".join([r"% Written by denoisebench. Needs \usepackage{booktabs}.", *tables]) + "\n"


def _float(table: Table, part: Table, first_row: int) -> str:
    if part.title and first_row == 0:
        caption = f"{table.title}. {table.legend()}"
    else:
        caption = f"{table.title} (continued)."
    columns = "@{}" + "l" * part.labels + "r" * (len(part.header) - part.labels) + "@{}"
    rows = part.rows[first_row : first_row + _ROWS_ON_A_PAGE]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{2.5pt}",
            rf"\caption{{{escape(caption)}}}",
            r"\smallskip",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            " & ".join(map(escape, part.header)) + r" \\",
            r"\midrule",
            *(" & ".join(map(_cell, row)) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    parts = [rf"\textbf{{\boldmath {text}}}" if cell.tone == "best" else text]
    if cell.aside:
        parts.append(rf" {{\scriptsize {escape(cell.aside)}}}")
    if len(cell.mark) == 1:
        parts.append(rf"\rlap{{\textsuperscript{{{escape(cell.mark)}}}}}")
    elif cell.mark:
        parts.append(rf" {{\scriptsize {cell.mark}}}")
    return "".join(parts).strip()
