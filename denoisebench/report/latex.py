"""LaTeX to `\\input` into a paper of one or two columns: booktabs tables, and figures."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from denoisebench.report.document import Cell, Crops, Document, Figure, Table
from denoisebench.report.escape import Stems
from denoisebench.report.latex_text import latex as escape
from denoisebench.report.sections.wording import sentence

_COLUMN, _PAGE, _SCALED_PAGE = 56, 88, 190
"""The characters that fit across one of two columns, across a page, and there if scaled down."""
_HEADING = 12
"""The characters on a line of a heading that is wrapped."""
_ROWS_ON_A_PAGE = 42
_FLOATS_IN_A_ROW = 12
"""LaTeX stops with an error when too many are waiting for a place."""
_STYLES = {"best": r"\textbf{\boldmath %s}", "second": r"\underline{%s}"}
_UNMEASURED = _STYLES | {"quiet": r"\textit{%s}"}
_FOR_TABLES = r"% Written by denoisebench. Needs \usepackage{booktabs}, and graphicx to scale."
_FOR_FIGURES = r"% Written by denoisebench. Needs \usepackage{graphicx} and \graphicspath{{DIR/}}."


def latex_files(document: Document) -> dict[str, str]:
    """`tables.tex` and `figures.tex`, and in `latex/` each figure and each chosen table alone.

    If the suite chose any tables, `tables.tex` has only those, and likewise for figures.
    """
    blocks = [block for each in document.sections if each.typeset for block in each.blocks]
    chosen = [block for each in document.sections if each.is_chosen for block in each.blocks]
    stems, labels, files = Stems(), Stems(), {}

    own_tables, tables = [block for block in chosen if isinstance(block, Table)], []
    for table in own_tables or [block for block in blocks if isinstance(block, Table)]:
        label = table.label or f"tab:{labels(f'{document.title} {table.title}')}"
        floats = list(_table_floats(table, label, _SCALED_PAGE if own_tables else _PAGE))
        tables += floats
        if own_tables:
            stem = stems(label.removeprefix("tab:"))
            files[f"latex/table-{stem}.tex"] = _file(_FOR_TABLES, floats)
    files["tables.tex"] = _file(_FOR_TABLES, tables)

    figures = {}
    for figure in (block for block in blocks if isinstance(block, Figure)):
        label = figure.label or f"fig:{labels(f'{document.title} {figure.name}')}"
        figures[figure.name] = _figure_float(figure, label)
        files[f"latex/figure-{figure.name}.tex"] = _file(_FOR_FIGURES, [figures[figure.name]])
    if names := [block.name for block in chosen if isinstance(block, Figure)] or list(figures):
        files["figures.tex"] = _file(_FOR_FIGURES, [figures[name] for name in names])
    return files


def _file(comment: str, floats: Sequence[str]) -> str:
    spaced = (
        f"\\clearpage\n{text}" if index and index % _FLOATS_IN_A_ROW == 0 else text
        for index, text in enumerate(floats)
    )
    return "\n\n".join([comment, *spaced]) + "\n"


def _float(kind: str, lines: Sequence[str], *, is_wide: bool) -> str:
    name = f"{kind}*" if is_wide else kind
    return "\n".join([rf"\begin{{{name}}}[tp]", r"\centering", *lines, rf"\end{{{name}}}"])


def _caption(text: str) -> str:
    return escape(text).replace(" = ", "~=~")


def _figure_float(figure: Figure, label: str) -> str:
    is_wide = isinstance(figure.content, Crops)
    size = r"width=\linewidth,height=0.4\textheight,keepaspectratio"
    lines = [
        rf"\includegraphics[{size}]{{figures/{figure.name}.pdf}}",
        rf"\caption{{{_caption(figure.caption)}}}\label{{{label}}}",
    ]
    return _float("figure", lines, is_wide=is_wide)


def _table_floats(table: Table, label: str, width: int) -> Iterator[str]:
    """One float, with the parts of a wide table one below another, if they fit on a page."""
    pages: list[list[Table]] = []
    for part in table.split(width):
        for first in range(0, len(part.rows), _ROWS_ON_A_PAGE):
            piece = replace(part, rows=part.rows[first : first + _ROWS_ON_A_PAGE])
            if not pages or sum(len(p.rows) + 3 for p in [*pages[-1], piece]) > _ROWS_ON_A_PAGE:
                pages.append([])
            pages[-1].append(piece)
    for page in pages:
        caption = _caption(f"{sentence(table.title)} {table.legend()}")
        lines = [
            rf"\caption{{{caption}}}\label{{{label}}}"
            if page is pages[0]
            else rf"\caption{{Table~\ref{{{label}}}, continued.}}",
            r"\footnotesize\setlength{\tabcolsep}{3pt}\providecommand{\resizebox}[3]{#3}",
            *map(_tabular, page),
        ]
        yield _float("table", lines, is_wide=max(map(_width, page)) > _COLUMN)


def _width(table: Table) -> int:
    """In characters. A slash takes less room here, and the best score needs no sign."""
    slashes = sum(len(table.stacks(index)) - 1 for index in range(len(table.header)))
    return table.width - 4 * slashes


def _tabular(table: Table) -> str:
    """Each value of a cell has a column of its own, so that the slashes line up."""
    counts = [len(table.stacks(index)) for index in range(len(table.header))]
    starts = [sum(counts[:index]) + 1 for index in range(len(counts) + 1)]
    values = ("r" + r"@{\,/\,}c" * (count - 1) for count in counts[table.labels :])
    lines = [rf"\begin{{tabular}}{{@{{}}{'l' * table.labels}{''.join(values)}@{{}}}}", r"\toprule"]
    if spans := [(name, starts[span.start], starts[span.stop]) for name, span in table.spans()]:
        lines.append(_row([_across(stop - start, escape(name)) for name, start, stop in spans]))
        lines.append("".join(rf"\cmidrule(lr){{{a}-{b - 1}}}" for name, a, b in spans if name))
    headings = map(_wrapped if _width(table) > _PAGE else escape, table.header)
    lines.append(_row(list(map(_across, counts, headings))))
    for index, row in enumerate(table.rows):
        repeats = table.repeats(index)
        if index == 0 or (table.labels > 1 and not repeats):
            lines.append(r"\midrule")
        is_unmeasured = row[table.labels - 1].tone == "quiet"
        cells = zip(row[repeats:], counts[repeats:], strict=True)
        texts = [_cell(cell, count, is_unmeasured=is_unmeasured) for cell, count in cells]
        lines.append(_row([*[""] * repeats, *texts]))
    body = "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])
    fitted = r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi"
    return f"\\par\\smallskip\\sbox0{{{body}}}\n{fitted}"


def _wrapped(heading: str) -> str:
    """A long heading on several lines, so that its table need not be scaled down as far."""
    lines = textwrap.wrap(heading, _HEADING, break_long_words=False, break_on_hyphens=False)
    if len(lines) < 2:
        return escape(heading)
    return r"\begin{tabular}[b]{@{}r@{}}" + r"\\{}".join(map(escape, lines)) + r"\end{tabular}"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _across(columns: int, text: str) -> str:
    return rf"\multicolumn{{{columns}}}{{c}}{{{text}}}" if columns > 1 else text


def _cell(cell: Cell, columns: int, *, is_unmeasured: bool) -> str:
    values = [_value(part, _UNMEASURED if is_unmeasured else _STYLES) for part in cell.parts]
    return " & ".join(values) if cell.following else _across(columns, values[0])


def _value(cell: Cell, styles: Mapping[str, str]) -> str:
    style = styles.get(cell.tone, "%s")
    parts = [style % escape(cell.text)]
    if cell.aside:
        parts.append(rf" {{\scriptsize {escape(cell.aside)}}}")
    if len(cell.mark) == 1:
        parts.append(rf"\rlap{{\textsuperscript{{{escape(cell.mark)}}}}}")
    elif cell.mark:
        parts.append(rf" {{\scriptsize {cell.mark}}}")
    return "".join(parts).strip()
