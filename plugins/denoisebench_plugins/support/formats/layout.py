"""Finding the delimiter, the header and the rows of data in a text table."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from denoisebench import InputError
from denoisebench_plugins.support.formats.cells import is_missing, is_number, is_text
from denoisebench_plugins.support.formats.document import NoData, Options

if TYPE_CHECKING:
    from _csv import Reader

Row = Sequence[str]

_SAMPLE = 100  # how many rows are looked at to learn the layout
_COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/?[AV]\b)")  # but not a spreadsheet's #N/A or #DIV/0!
_SUMMARY = re.compile(r"\s*(grand total|total|sum|mean|average)\s*:?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class TableLayout:
    """Where a table's names and numbers are, and how they are written."""

    delimiter: str
    """A space stands for any run of white space."""
    names: Sequence[str]
    """A name for each column, empty where it has none."""
    numeric: Sequence[int]
    """The positions of the columns that hold numbers."""
    rows: Sequence[Row]
    spans: Sequence[tuple[int, int]]
    """For each row, the slice of the file's lines that it came from."""


def find_layout(lines: Sequence[str], options: Options) -> TableLayout:
    """Work out how a table is written, as far as the options do not say."""
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(
        options.delimiter or "", options.delimiter
    )
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        raise InputError(f"the delimiter must be one character, tab or space, not {delimiter!r}")
    delimiter = delimiter or _find_delimiter(lines, options)
    rows, spans = _records(lines, delimiter, skip=options.header or 0)
    sample = [row for row in _spread(rows) if any(map(is_number, row))]
    if not sample:
        raise NoData("it holds no column of numbers")
    width = Counter(map(len, reversed(sample))).most_common(1)[0][0]
    numeric = [at for at in range(width) if _is_numeric([_cell(row, at) for row in sample])]
    if not numeric:
        raise NoData("it holds no column of numbers")

    if options.header is None:
        start = _count_headings(rows, spans, numeric, width)
        # A comment above the data may name the columns, as numpy.savetxt writes it.
        above = [line for line in lines[: spans[start][0]] if line.strip()][-_SAMPLE:]
    else:
        start, above = 0, list(lines[max(options.header - 1, 0) : options.header])
    names = _find_names(above, delimiter, width, options)
    if delimiter == "," and start and not any(names) and 1 < len(rows[start - 1]) < width:
        raise InputError(
            f"line {spans[start][0] + 1} has {width} cells, more than the header; if commas are "
            "also decimal marks, save it with semicolons, or else set the option header"
        )
    layout = TableLayout(delimiter, names, numeric, rows[start:], spans[start:])
    _check_rows(layout)
    return layout


def _split(lines: Iterable[str], delimiter: str) -> "Reader":
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _split_each(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    return [next(_split([line], delimiter), []) for line in lines]


def _spread(rows: Sequence[Row]) -> Sequence[Row]:
    return rows[:: len(rows) // _SAMPLE + 1]


def _cell(row: Row, at: int) -> str:
    return row[at] if at < len(row) else ""


def _is_numeric(cells: Sequence[str]) -> bool:
    return sum(map(is_number, cells)) >= max(sum(map(is_text, cells)), 1)


def _content(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in lines if line.strip(" \t\r\n,;") and not _COMMENT.match(line))


def _find_delimiter(lines: Sequence[str], options: Options) -> str:
    """Judge by the last lines, which titles and headers cannot mislead."""
    sample = [line for line in islice(_content(reversed(lines)), _SAMPLE) if re.search(r"\d", line)]

    def splits(delimiter: str, *, wholly: bool = False) -> bool:
        test = all if wholly else any
        rows = _split_each(sample, delimiter)
        good = sum(len(row) > 1 and test(map(is_number, row)) for row in rows)
        return 2 * good > len(rows) or (2 * good == len(rows) and len(rows[0]) > 1)

    if not sample:
        raise NoData("it holds no column of numbers")
    for delimiter in "\t;|":
        if splits(delimiter):
            return delimiter
    if splits(" ", wholly=True):
        return " "
    if splits(",") and not _has_decimal_commas(lines, sample, options):
        return ","
    if 2 * sum(is_number(line.strip().strip('"')) for line in sample) >= len(sample):
        return "\t"  # a single column
    # Prose also has numbers between spaces, but not the same count of words on every line.
    widths = Counter(map(len, _split_each(sample, " ")))
    is_table = len(sample) > 2 and 2 * max(widths.values()) > len(sample)
    return " " if is_table and splits(" ") else "\t"


def _has_decimal_commas(lines: Sequence[str], sample: Sequence[str], options: Options) -> bool:
    """Whether lines such as `1,5` hold one number each, not two."""
    numbers = [line.strip() for line in sample if is_number(line)]
    if 2 * len(numbers) <= len(sample) or options.decimal == "point":
        return False
    if options.decimal == "comma":
        return True
    if any("." in number for number in numbers):  # 1,234.5 is a counter and a value
        return False
    heading = ""
    for line in _content(lines):
        if is_number(line) or is_missing(line):
            break
        heading = line
    if heading:
        return len(_split_each([heading], ",")[0]) == 1
    raise InputError(
        f"a line such as {numbers[-1]!r} could be one number or two; set the option decimal to "
        "comma for one, or to point for two"
    )


def _records(
    lines: Sequence[str], delimiter: str, *, skip: int
) -> tuple[list[Row], list[tuple[int, int]]]:
    """The rows that are neither empty nor comments, and the lines that each spans."""
    reader = _split(lines[skip:], delimiter)
    rows: list[Row] = []
    spans, first = [], skip
    for row in reader:
        end = skip + reader.line_num
        # A lone "" is how a missing value is written in a single column.
        is_filled = "".join(row).strip() or lines[first].strip() == '""'
        if is_filled and not ("#" in row[0] and _COMMENT.match(lines[first])):
            rows.append(tuple(row))  # the garbage collector passes over tuples, halving the time
            spans.append((first, end))
        first = end
    if spans and "".join(lines[slice(*spans[-1])]).count('"') % 2 and "\n" in rows[-1][-1]:
        raise InputError(f"a quotation mark on line {spans[-1][0] + 1} is never closed")
    return rows, spans


def _count_headings(
    rows: Sequence[Row], spans: Sequence[tuple[int, int]], numeric: Sequence[int], width: int
) -> int:
    """How many rows of titles and headers come before the data."""
    if len(rows) > 1 and width > 1 and rows[0] == ("", *map(str, range(width - 1))):
        return 1  # pandas numbers the columns that have no name
    start, doubtful = 0, None
    for index, row in enumerate(rows):
        cells = [_cell(row, at).strip() for at in numeric]
        texts = [cell for cell in cells if is_text(cell)]
        has_number = any(map(is_number, cells))
        if has_number and not texts:
            break
        if has_number or (texts and not any(map(_is_name, texts))):
            doubtful = doubtful or (index + 1)
        elif texts or len(row) < width:
            start, doubtful = index + 1, None
    if doubtful:
        line = spans[doubtful - 1][0] + 1
        raise InputError(
            f"line {line} could be a header or damaged data; mend it, or set the option "
            f"header to {line}"
        )
    return start


def _is_name(text: str) -> bool:
    """Whether text has a letter and is no mistyped sample, such as `about 0.5`."""
    return bool(re.search(r"[^\W\d_]", text)) and not re.search(r"(?<![\w.])\d+[.,]\d", text)


def _find_names(above: Sequence[str], delimiter: str, width: int, options: Options) -> list[str]:
    """Tell the header from titles and units: it has the chosen columns, or the most names."""
    rows = _split_each((line.lstrip("# ") for line in above), delimiter)
    rows = [[cell.strip() for cell in row] for row in rows]
    if delimiter == " ":  # R leaves its column of row names unnamed
        rows = [["", *row] if len(row) == width - 1 else row for row in rows]
    wanted = {str(column).casefold() for column in options.columns}

    def merit(row: list[str]) -> tuple[int, int]:
        names = [cell for cell in row if is_text(cell) and cell[0] not in "([="]
        return len(wanted & {name.casefold() for name in names}), len(names)

    fitting = [row for row in reversed(rows) if len(row) == width]
    return max(fitting, key=merit, default=[""] * width)


def _check_rows(layout: TableLayout) -> None:
    width = len(layout.names)
    for row, (first, _) in zip(layout.rows, layout.spans, strict=True):
        if len(row) == width:
            continue
        # Some programs drop empty cells at the end of a row; between spaces, any may be missing.
        if "".join(row[width:]).strip() or (len(row) < width and layout.delimiter == " "):
            raise InputError(
                f"line {first + 1} has {len(row)} cells where most have {width}; mend it, or set "
                "the option delimiter"
            )
    if len(layout.rows) > 1 and _SUMMARY.fullmatch(layout.rows[-1][0]):
        raise InputError(f"line {layout.spans[-1][0] + 1} is a summary, not a sample; delete it")
