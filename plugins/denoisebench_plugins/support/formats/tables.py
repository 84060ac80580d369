"""Signals in columns of text: CSV, TSV and the like."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.cells import (
    Decimal,
    is_missing,
    is_quantity,
    parse,
    spell,
)
from denoisebench_plugins.support.formats.document import DataFile, Options, menu, position
from denoisebench_plugins.support.formats.layout import TableLayout, find_layout
from denoisebench_plugins.support.formats.reading import TABLES

MAX_BYTES = 100_000_000
_MOST_TITLES = 10
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class _Column:
    position: int
    values: FloatArray
    decimal: Decimal


def read(path: Path, options: Options) -> DataFile:
    """Read the columns of a text table."""
    text = _read_text(path, options.encoding)
    mark = _BYTE_ORDER_MARK if text.startswith(_BYTE_ORDER_MARK) else ""
    lines = io.StringIO(text.removeprefix(mark), newline="").readlines()
    layout = find_layout(lines, options)
    # MATLAB and NumPy save a row vector on one line.
    is_row = len(layout.rows) == 1 and len(layout.numeric) == len(layout.rows[0]) > 1
    is_row = is_row and not options.columns and not any(layout.names)
    table = _transposed(layout) if is_row else layout
    columns = {_title(table, at): _read_column(table, at, options) for at in _pick(table, options)}

    def write(new: Mapping[str, FloatArray], target: Path) -> None:
        rows = [list(row) for row in table.rows]
        for name, values in new.items():
            for row, value in zip(rows, values.tolist(), strict=True):
                if not math.isnan(value):
                    row[columns[name].position] = spell(value, columns[name].decimal)
        changed = _with_rows(lines, layout, [[row[0] for row in rows]] if is_row else rows)
        target.write_bytes((mark + changed).encode(options.encoding, "surrogateescape"))

    return DataFile({name: column.values for name, column in columns.items()}, write, TABLES)


def read_matrix(path: Path) -> FloatArray:
    """Read every column of a table that holds nothing but numbers."""
    options = Options(header=0)
    text = _read_text(path, options.encoding).removeprefix(_BYTE_ORDER_MARK)
    layout = find_layout(io.StringIO(text, newline="").readlines(), options)
    filled = sorted({at for row in layout.rows for at, cell in enumerate(row) if cell.strip()})
    return np.column_stack([_read_column(layout, at, options).values for at in filled])


def _read_text(path: Path, encoding: str) -> str:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise InputError(f"its {size:,} bytes are past the limit of {MAX_BYTES:,} for a table")
    try:
        # Numbers are ASCII, so stray bytes in a label do no harm, and are written back unchanged.
        text = path.read_bytes().decode(encoding, "surrogateescape")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{error}; check the option encoding") from None
    if "\0" in text:
        raise InputError(f"it is not {encoding} text; set the option encoding, perhaps to utf-16")
    return text


def _transposed(layout: TableLayout) -> TableLayout:
    rows = [[cell] for cell in layout.rows[0]]
    return replace(layout, names=[""], numeric=[0], rows=rows, spans=[layout.spans[0]] * len(rows))


def _title(layout: TableLayout, at: int) -> str:
    name = layout.names[at]
    is_usable = name and name.isprintable() and layout.names.count(name) == 1
    return name if is_usable else f"column {at + 1}"


def _pick(layout: TableLayout, options: Options) -> Sequence[int]:
    if options.columns:
        return [position(column, layout.names, noun="column") for column in options.columns]
    # Beside a column such as "1.5 V", the only plain numbers are likely to be times.
    quantities = (at for at, cell in enumerate(layout.rows[-1]) if is_quantity(cell))
    if len(candidates := sorted({*layout.numeric, *quantities})) > 1:
        choices = menu({at: layout.names[at] for at in candidates})
        raise InputError(f"several columns hold numbers; set the option column to one of {choices}")
    return layout.numeric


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
    """The file's text with new rows of data. Titles, comments and empty lines stay as they were."""
    text = io.StringIO(newline="")
    ending = lines[0][len(lines[0].rstrip("\r\n")) :] or "\n"
    writer = csv.writer(text, delimiter=layout.delimiter, lineterminator=ending)
    done = 0
    for row, (first, end) in zip(rows, layout.spans, strict=True):
        text.writelines(lines[done:first])
        writer.writerow(row)
        done = end
    text.writelines(lines[done:])
    return text.getvalue()
