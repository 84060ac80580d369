"""Signals in columns of text: CSV, TSV and the like."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.cells import (
    Decimal,
    is_missing,
    is_number,
    is_quantity,
    parse,
    spell,
)
from denoisebench_plugins.support.formats.document import (
    DataFile,
    Options,
    Part,
    Values,
    check_size,
    menu,
    position,
)
from denoisebench_plugins.support.formats.layout import TableLayout, find_layout
from denoisebench_plugins.support.formats.reading import TABLES

MAX_BYTES = 100_000_000
_MOST_TITLES = 10
_UNDECODED = re.compile("[\udc80-\udcff]")
_MARK = "\ufeff"
_UNICODES = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


@dataclass(frozen=True)
class _Column:
    position: int
    values: FloatArray
    decimal: Decimal


def read(path: Path, options: Options) -> DataFile:
    """Read the columns of a text table."""
    lines, layout, mark, encoding = _open(path, options)
    table = layout
    # MATLAB and NumPy save a row vector on one line.
    is_row = len(layout.rows) == 1 and len(layout.numeric) == len(layout.rows[0]) > 1
    if is_row := is_row and not options.columns and not any(layout.names):
        rows = [[cell] for cell in layout.rows[0]]
        table = replace(
            layout, names=[""], numeric=[0], rows=rows, spans=[*layout.spans] * len(rows)
        )
    columns = {_title(table, at): _read_column(table, at, options) for at in _pick(table, options)}

    def save(new: Values, target: Path, _as_float: bool) -> list[str]:
        rows = [list(row) for row in table.rows]
        for name, values in new.items():
            column = columns[name]
            for at in np.flatnonzero((values != column.values) & ~np.isnan(values)).tolist():
                rows[at][column.position] = spell(float(values[at]), column.decimal)
        changed = _with_rows(lines, layout, [[row[0] for row in rows]] if is_row else rows)
        target.write_bytes((mark + changed).encode(encoding, "surrogateescape"))
        return []

    suffixes = list(dict.fromkeys([path.suffix.lower(), *TABLES]))
    parts = {name: Part(column.values.copy) for name, column in columns.items()}
    return DataFile(parts, save, suffixes, suffixes)


def read_matrix(path: Path) -> FloatArray:
    """Read every column of a table that holds nothing but numbers."""
    _, layout, _, _ = _open(path, options := Options(header=0))
    filled = sorted({at for row in layout.rows for at, cell in enumerate(row) if cell.strip()})
    return np.column_stack([_read_column(layout, at, options).values for at in filled])


def _open(path: Path, options: Options) -> tuple[list[str], TableLayout, str, str]:
    """A table's lines, its layout, its byte-order mark if it has one, and its encoding."""
    check_size(path.stat().st_size, "bytes of text", MAX_BYTES)
    data = path.read_bytes()
    marked = next((name for name in _UNICODES if data.startswith(_MARK.encode(name))), None)
    try:
        # Numbers are ASCII, so stray bytes in a label do no harm, and are written back unchanged.
        text = data.decode(encoding := marked or options.encoding, "surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{error}; check the option encoding") from None
    if 3 * text.count("\0") > len(text):
        raise InputError(f"it is not {encoding} text; set the option encoding, perhaps to utf-16")
    lines = io.StringIO(text.removeprefix(_MARK), newline="").readlines()
    return lines, find_layout(lines, options), _MARK if marked else "", encoding


def _title(layout: TableLayout, at: int) -> str:
    name = layout.names[at]
    is_usable = name and name.isprintable() and layout.names.count(name) == 1
    return name if is_usable else f"column {at + 1}"


def _pick(layout: TableLayout, options: Options) -> Sequence[int]:
    if options.columns:
        return [_find(column, layout) for column in options.columns]
    # Beside a column such as "1.5 V", the only plain numbers are likely to be times.
    quantities = (at for at, cell in enumerate(layout.rows[-1]) if is_quantity(cell))
    if len(candidates := sorted({*layout.numeric, *quantities})) > 1:
        choices = menu({at: _UNDECODED.sub("\ufffd", layout.names[at]) for at in candidates})
        raise InputError(f"several columns hold numbers; set the option column to one of {choices}")
    return layout.numeric


def _find(column: str | int, layout: TableLayout) -> int:
    if not str(column).isascii() and _UNDECODED.search("".join(layout.names)):
        raise InputError("its names are not UTF-8; set the option encoding, perhaps to cp1252")
    at = position(column, [_UNDECODED.sub("\ufffd", name) for name in layout.names], noun="column")
    for row in layout.headings:
        if (
            str(column) not in (layout.names[at], row[at])
            and is_number(str(column))
            and str(column) in row
        ):
            raise InputError(
                f"{column} may be column number {column}, or the column under '{column}'; set the "
                "option header to the line that names the columns"
            )
    return at


def _read_column(layout: TableLayout, at: int, options: Options) -> _Column:
    cells = [row[at] if at < len(row) else "" for row in layout.rows]
    decimal = options.decimal or _find_decimal(cells, layout)
    values = parse(cells, decimal)
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        cell = cells[index].strip()
        place = f"line {layout.spans[index][0] + 1} (row {index + 1} of {_title(layout, at)})"
        if not is_missing(cell):
            raise InputError(f"{place}: {cell[:40]!r} {_fault(cell, index, layout, decimal)}")
        if options.missing == "refuse":
            raise InputError(
                f"{place}: the value is missing ({cell or 'empty'}); fill it in, or set the "
                "option missing to skip"
            )
    return _Column(at, values, decimal)


def _fault(cell: str, index: int, layout: TableLayout, decimal: Decimal) -> str:
    if np.isinf(parse([cell], decimal)[0]):
        return "is not finite"
    fault = f"is not a number with a decimal {decimal}"
    # A title that is only a number, such as a year, is taken for the first sample.
    if index < _MOST_TITLES and not any(layout.names) and cell[0].isalpha():
        return f"{fault}; if it is the header, set the option header to {layout.spans[index][1]}"
    return fault


def _find_decimal(cells: Sequence[str], layout: TableLayout) -> Decimal:
    """The mark with which most cells are numbers, unless both marks read them all."""
    # Semicolons come from places where 1.234 may well be a thousand and more.
    if layout.delimiter != ";" and "," not in "".join(cells):
        return "point"
    for some in (cells[:200], cells):
        point, comma = parse(some, "point"), parse(some, "comma")
        if lead := int(np.isnan(comma).sum() - np.isnan(point).sum()):
            return "point" if lead > 0 else "comma"
    if (differing := np.flatnonzero((point < comma) | (point > comma))).size:
        index = int(differing[0])
        raise InputError(
            f"line {layout.spans[index][0] + 1}: {cells[index].strip()!r} could mean "
            f"{point[index]:g} or {comma[index]:g}; set the option decimal to point or comma"
        )
    return "comma" if layout.delimiter == ";" else "point"


def _with_rows(lines: Sequence[str], layout: TableLayout, rows: Sequence[Sequence[str]]) -> str:
    """The file's text, with only those rows written again that have changed."""
    text, done = io.StringIO(newline=""), 0
    writer = csv.writer(text, delimiter=layout.delimiter, lineterminator="\r\n")
    for row, old, (first, end) in zip(rows, layout.rows, layout.spans, strict=True):
        if tuple(row) != old:
            text.writelines(lines[done:first])
            writer.writerow(row)
            text.seek(text.tell() - 2)  # It keeps its own line ending.
            text.write(lines[end - 1][len(lines[end - 1].rstrip("\r\n")) :])
            text.truncate()
            done = end
    return text.getvalue() + "".join(lines[done:])
