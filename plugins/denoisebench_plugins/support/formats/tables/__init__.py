"""Signals in columns of text: CSV, TSV and the like."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.support.formats.columns import menu, position
from denoisebench_plugins.support.formats.data_file import DataFile, Part, ReadOptions, Values
from denoisebench_plugins.support.formats.limits import check_size
from denoisebench_plugins.support.formats.reading import TABLES
from denoisebench_plugins.support.formats.rounding import rounded
from denoisebench_plugins.support.formats.tables.block import Table
from denoisebench_plugins.support.formats.tables.cells import QUANTITY, Decimal, is_missing, parse
from denoisebench_plugins.support.formats.tables.delimiters import with_cells
from denoisebench_plugins.support.formats.tables.totals import ends_in_total

MAX_BYTES = 100_000_000
_MARK = "\ufeff"
_UNICODES = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8")


def read(path: Path, options: ReadOptions) -> DataFile:
    """Read the columns of a text table."""
    lines, mark, encoding = _lines(path, options)
    table = Table(lines, options)
    is_row = not options.columns and _is_row_vector(table)
    if is_row:
        row = table.rows[0]
        table.rows, table.spans, table.numeric = [(c,) for c in row], table.spans * len(row), [0]
    places = {_title(table, at): at for at in _pick(table, options)}
    columns = {name: _read_column(table, at, options) for name, at in places.items()}
    notes = []
    if any(ends_in_total(table.rows, values) for values, _ in columns.values()):
        notes = [f"Passed over the total on line {table.spans[-1][0] + 1}."]
        columns = {name: (values[:-1], decimal) for name, (values, decimal) in columns.items()}

    parts = {
        name: Part(values.copy, step=1.0 if _is_whole(values) else 0.0)
        for name, (values, _) in columns.items()
    }

    def save(new: Values, target: Path, as_float: bool) -> list[str]:
        changes, text = defaultdict[tuple[int, int], dict[int, str]](dict), [*lines]
        for name, values in new.items():
            old, decimal = columns[name]
            is_rounded = bool(parts[name].step) and not as_float
            for at, number in _changed_cells(old, values, decimal, is_rounded=is_rounded):
                changes[table.spans[at]][at if is_row else places[name]] = number
        for (start, end), cells in changes.items():
            changed = with_cells("".join(lines[start:end]), cells, table.delimiter)
            text[start:end] = [""] * (end - start - 1) + [changed]
        target.write_bytes((mark + "".join(text)).encode(encoding, "surrogateescape"))
        return []

    suffixes = list(dict.fromkeys([path.suffix.lower(), *TABLES]))
    return DataFile(parts, save, suffixes, suffixes, notes, default_depth="float")


def read_matrix(path: Path) -> FloatArray:
    """Read every column of a table that holds nothing but numbers."""
    options = ReadOptions(header=0)
    lines, _, _ = _lines(path, options)
    table = Table(lines, options)
    filled = sorted({at for row in table.rows for at, cell in enumerate(row) if cell.strip()})
    return np.column_stack([_read_column(table, at, options)[0] for at in filled])


def _is_row_vector(table: Table) -> bool:
    """Whether it is one line of numbers with no names, as MATLAB and NumPy save a vector."""
    is_one_line = len(table.rows) == 1 and not any(table.names)
    return is_one_line and len(table.numeric) == len(table.rows[0]) > 1


def _is_whole(values: FloatArray) -> bool:
    return np.array_equal(values, np.rint(values), equal_nan=True)


def _changed_cells(
    old: FloatArray, new: FloatArray, decimal: Decimal, *, is_rounded: bool
) -> Iterator[tuple[int, str]]:
    """The row and the text of each value that is neither missing nor as it was."""
    rows = np.flatnonzero(~np.isnan(new))
    values = rounded(new[rows]) if is_rounded else new[rows]
    is_changed = values != old[rows]
    for row, value in zip(rows[is_changed].tolist(), values[is_changed].tolist(), strict=True):
        text = str(int(value)) if is_rounded else repr(float(value))
        yield row, text.replace(".", ",") if decimal == "comma" else text


def _lines(path: Path, options: ReadOptions) -> tuple[list[str], str, str]:
    """A table's lines, its byte-order mark if it has one, and its encoding."""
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
    return lines, _MARK if marked else "", encoding


def _title(table: Table, at: int) -> str:
    is_usable = (name := table.names[at]) and name.isprintable() and table.names.count(name) == 1
    return name if is_usable else f"column {at + 1}"


def _pick(table: Table, options: ReadOptions) -> Sequence[int]:
    if options.columns:
        return [_find(column, table) for column in options.columns]
    # Beside a column such as "1.5 V", the only plain numbers are likely to be times.
    quantities = (at for at, cell in enumerate(table.rows[-1]) if QUANTITY.fullmatch(cell.strip()))
    if len(candidates := sorted({*table.numeric, *quantities})) > 1:
        choices = menu({at: table.names[at] for at in candidates})
        raise InputError(f"several columns hold numbers; set the option column to one of {choices}")
    return table.numeric


def _find(column: str | int, table: Table) -> int:
    if not (name := str(column)).isascii() and "\ufffd" in "".join(table.names):
        raise InputError("its names are not UTF-8; set the option encoding, perhaps to cp1252")
    at = position(column, table.names, noun="column")
    is_elsewhere = any(name in row and row[at] != name for row in table.headings[-2:])
    if is_elsewhere and not (name.isdecimal() and name == table.names[at]):
        raise InputError(f"{name} may mean two columns; set the option header to the names' line")
    return at


def _read_column(table: Table, at: int, options: ReadOptions) -> tuple[FloatArray, Decimal]:
    cells = [row[at] if at < len(row) else "" for row in table.rows]
    values = parse(cells, decimal := options.decimal or _find_decimal(cells, table))
    for index in np.flatnonzero(~np.isfinite(values)).tolist():
        cell, line = cells[index].strip(), table.spans[index][0] + 1
        place = f"line {line} (row {index + 1} of {_title(table, at)})"
        if not is_missing(cell):
            fault = "finite" if np.isinf(values[index]) else f"a number with a decimal {decimal}"
            # A title that is only a number, such as a year, is taken for the first sample.
            if index < 10 and not any(table.names) and cell[0].isalpha():
                fault += f"; if it is the header, set the option header to {line}"
            raise InputError(f"{place}: {cell[:40]!r} is not {fault}")
        if options.missing == "refuse":
            advice = "fill it in, or set the option missing to skip"
            raise InputError(f"{place}: the value is missing ({cell or 'empty'}); {advice}")
    return values, decimal


def _find_decimal(cells: Sequence[str], table: Table) -> Decimal:
    """The mark with which most cells are numbers: those of the column, or else of the table."""
    # Semicolons come from places where 1.234 may well be a thousand and more.
    if table.delimiter != ";" and "," not in "".join(cells):
        return "point"
    others = [row[at] for row in table.rows[:20] for at in table.numeric[:20] if at < len(row)]
    for some in (cells[:200], cells, [*cells, *others]):
        point, comma = parse(some, "point"), parse(some, "comma")
        if lead := int(np.isnan(comma).sum() - np.isnan(point).sum()):
            return "point" if lead > 0 else "comma"
    for at in np.flatnonzero(((point < comma) | (point > comma))[: len(cells)]).tolist():
        raise InputError(
            f"line {table.spans[at][0] + 1}: {cells[at].strip()!r} could mean "
            f"{point[at]:g} or {comma[at]:g}; set the option decimal to point or comma"
        )
    return "comma" if table.delimiter == ";" else "point"
