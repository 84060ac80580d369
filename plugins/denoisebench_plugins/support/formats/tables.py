"""Signals in columns of text: CSV, TSV and the like."""

import csv
import io
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats import cells as numbers
from denoisebench_plugins.support.formats import document
from denoisebench_plugins.support.formats.cells import Decimal
from denoisebench_plugins.support.formats.document import DataFile, Options, Part, Values
from denoisebench_plugins.support.formats.layout import TableLayout, find_layout
from denoisebench_plugins.support.formats.reading import TABLES

MAX_BYTES = 100_000_000
_MARK = "\ufeff"
_UNICODES = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def read(path: Path, options: Options) -> DataFile:
    """Read the columns of a text table."""
    lines, layout, mark, encoding = _open(path, options)
    table, first = layout, layout.rows[0]
    # MATLAB and NumPy save a row vector on one line.
    is_row = len(layout.rows) == 1 and len(layout.numeric) == len(first) > 1
    if is_row := is_row and not options.columns and not any(layout.names):
        spans = [*layout.spans] * len(first)
        table = replace(layout, names=[""], numeric=[0], rows=[*zip(first)], spans=spans)
    places = {_title(table, at): at for at in _pick(table, options)}
    columns = {name: _read_column(table, at, options) for name, at in places.items()}

    def save(new: Values, target: Path, _as_float: bool) -> list[str]:
        rows, text = [list(row) for row in table.rows], [*lines]
        for name, values in new.items():
            old, decimal = columns[name]
            for at in np.flatnonzero((values != old) & ~np.isnan(values)).tolist():
                rows[at][places[name]] = numbers.spell(float(values[at]), decimal)
        rows = [[row[0] for row in rows]] if is_row else rows
        for row, before, (start, end) in zip(rows, layout.rows, layout.spans, strict=True):
            if tuple(row) != before:  # Every other line stays as it was.
                csv.writer(line := io.StringIO(), delimiter=layout.delimiter).writerow(row)
                ending = lines[end - 1].removeprefix(lines[end - 1].rstrip("\r\n"))
                text[start:end] = [""] * (end - start - 1) + [line.getvalue()[:-2] + ending]
        target.write_bytes((mark + "".join(text)).encode(encoding, "surrogateescape"))
        return []

    suffixes = list(dict.fromkeys([path.suffix.lower(), *TABLES]))
    parts = {name: Part(values.copy) for name, (values, _) in columns.items()}
    return DataFile(parts, save, suffixes, suffixes)


def read_matrix(path: Path) -> FloatArray:
    """Read every column of a table that holds nothing but numbers."""
    _, layout, _, _ = _open(path, options := Options(header=0))
    filled = sorted({at for row in layout.rows for at, cell in enumerate(row) if cell.strip()})
    return np.column_stack([_read_column(layout, at, options)[0] for at in filled])


def _open(path: Path, options: Options) -> tuple[list[str], TableLayout, str, str]:
    """A table's lines, its layout, its byte-order mark if it has one, and its encoding."""
    document.check_size(path.stat().st_size, "bytes of text", MAX_BYTES)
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
    quantities = (at for at, cell in enumerate(layout.rows[-1]) if numbers.is_quantity(cell))
    if len(candidates := sorted({*layout.numeric, *quantities})) > 1:
        choices = document.menu({at: layout.names[at] for at in candidates})
        raise InputError(f"several columns hold numbers; set the option column to one of {choices}")
    return layout.numeric


def _find(column: str | int, layout: TableLayout) -> int:
    if not (name := str(column)).isascii() and "\ufffd" in "".join(layout.names):
        raise InputError("its names are not UTF-8; set the option encoding, perhaps to cp1252")
    at = document.position(column, layout.names, noun="column")
    if name != layout.names[at] and any(name in row and row[at] != name for row in layout.headings):
        raise InputError(
            f"{name} may be a place or a name; set the option header to the names' line"
        )
    return at


def _read_column(layout: TableLayout, at: int, options: Options) -> tuple[FloatArray, Decimal]:
    cells = [row[at] if at < len(row) else "" for row in layout.rows]
    decimal = options.decimal or _find_decimal(cells, layout)
    values = numbers.parse(cells, decimal)
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        cell, line = cells[index].strip(), layout.spans[index][0] + 1
        place = f"line {line} (row {index + 1} of {_title(layout, at)})"
        if not numbers.is_missing(cell):
            fault = "finite" if np.isinf(values[index]) else f"a number with a decimal {decimal}"
            # A title that is only a number, such as a year, is taken for the first sample.
            if index < 10 and not any(layout.names) and cell[0].isalpha():
                fault += f"; if it is the header, set the option header to {line}"
            raise InputError(f"{place}: {cell[:40]!r} is not {fault}")
        if options.missing == "refuse":
            advice = "fill it in, or set the option missing to skip"
            raise InputError(f"{place}: the value is missing ({cell or 'empty'}); {advice}")
    return values, decimal


def _find_decimal(cells: Sequence[str], layout: TableLayout) -> Decimal:
    """The mark with which most cells are numbers: those of the column, or else of the table."""
    # Semicolons come from places where 1.234 may well be a thousand and more.
    if layout.delimiter != ";" and "," not in "".join(cells):
        return "point"
    table = [row[at] for row in layout.rows[:20] for at in layout.numeric[:20] if at < len(row)]
    for some in (cells[:200], cells, [*cells, *table]):
        point, comma = numbers.parse(some, "point"), numbers.parse(some, "comma")
        if lead := int(np.isnan(comma).sum() - np.isnan(point).sum()):
            return "point" if lead > 0 else "comma"
    for at in np.flatnonzero(((point < comma) | (point > comma))[: len(cells)]).tolist():
        raise InputError(
            f"line {layout.spans[at][0] + 1}: {cells[at].strip()!r} could mean "
            f"{point[at]:g} or {comma[at]:g}; set the option decimal to point or comma"
        )
    return "comma" if layout.delimiter == ";" else "point"
