"""Finding the block of numbers in a text table, and the names above it.

The rows that most of a file is made of give the block's width and its columns of numbers. A row
with none of those numbers is a remark. Remarks before the first row of numbers are titles, names
and units, and those from the last one on are a footer. Whatever lies between is data.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from denoisebench import InputError
from denoisebench_plugins.support.formats.cells import is_missing, is_number, is_text
from denoisebench_plugins.support.formats.delimiters import COMMENT, delimiter_of, split, spread
from denoisebench_plugins.support.formats.document import NoData, Options

Row = Sequence[str]

_MOST_HEADINGS = 100
_UNDECODED = re.compile("[\udc80-\udcff]")
_SUMMARY = re.compile(r"\s*(grand total|total|sum|mean|average)\s*:?\s*", re.IGNORECASE)
_MISTYPED = re.compile(r"[^:=]*(?<![\w.])\d+[.,]\d[^:=]*|[-+]?\d[\W\d_]*")


@dataclass(frozen=True)
class TableLayout:
    """Where a table's names and numbers are, and how they are written."""

    delimiter: str
    """A space stands for any run of white space."""
    names: Row
    """A name for each column, empty where it has none."""
    headings: Sequence[Row]
    """The last two rows above the data, either of which a user may take for the names."""
    numeric: Sequence[int]
    """The positions of the columns that hold numbers."""
    rows: Sequence[Row]
    spans: Sequence[tuple[int, int]]
    """For each row, the slice of the file's lines that it came from."""


def find_layout(lines: Sequence[str], options: Options) -> TableLayout:
    """Work out how a table is written, as far as the options do not say."""
    delimiter = delimiter_of(lines, options)
    rows, spans = _records(lines, delimiter, skip=options.header or 0)
    block = _Block(rows, is_spaced=delimiter == " ")
    start = 0 if options.header == 0 else block.start(rows, spans, options.header is not None)
    end = block.end(rows)
    above = lines[: spans[start][0] if options.header is None else options.header]
    # A comment may name the columns, as numpy.savetxt writes it.
    above = [_UNDECODED.sub("\ufffd", line.lstrip("# ")) for line in above if line.strip()]
    headings = block.headings(above[-1 if options.header else -_MOST_HEADINGS :], delimiter)
    wanted = {str(column).casefold() for column in options.columns}
    names = max(headings[::-1], key=lambda row: _merit(row, wanted), default=[""] * block.width)
    if delimiter == "," and start and not any(names) and 1 < len(rows[start - 1]) < block.width:
        raise InputError(
            f"line {spans[start][0] + 1} has {block.width} cells, more than the header; if commas "
            "are also decimal marks, save it with semicolons, or else set the option header"
        )
    rows, spans = rows[start:end], spans[start:end]
    for row, (first, _) in zip(rows, spans, strict=True):
        # Some programs drop empty cells at the end of a row; between spaces, any may be missing.
        if len(row) != block.width and (block.is_spaced or "".join(row[block.width :]).strip()):
            raise InputError(
                f"line {first + 1} has {len(row)} cells where most have {block.width}; mend it, or "
                "set the option delimiter or header"
            )
    return TableLayout(delimiter, names, headings[-2:], block.numeric, rows, spans)


class _Block:
    """What a row of data looks like."""

    def __init__(self, rows: Sequence[Row], *, is_spaced: bool) -> None:
        sample = [row for row in reversed(spread(rows)) if any(map(is_number, row))]
        forms = Counter((len(r), is_text(r[0])) for r in sample for cell in r if is_number(cell))
        if not forms:
            raise NoData("it holds no column of numbers")
        (form, _), self.is_spaced = forms.most_common(1)[0], is_spaced
        self.width = form[0]
        self._typical = [row for row in sample if (len(row), is_text(row[0])) == form]
        columns = list(zip(*self._typical, strict=True))
        self.numeric = [
            at
            for at, cells in enumerate(columns)
            if sum(map(is_number, cells)) >= max(sum(map(is_text, cells)), 1)
        ]
        self._has_labels = any(map(_is_word, columns[0][: len(columns[0]) // 2 + 1]))

    def start(self, rows: Sequence[Row], spans: Sequence[tuple[int, int]], is_told: bool) -> int:
        """How many rows come before the data."""
        start, doubtful = 0, None
        for at, row in enumerate(rows):
            kind = self._kind(row)
            if kind == "data":
                break
            # Right under the names, a word beside numbers is as likely to be a damaged sample.
            is_named = is_told or (at > 0 and self._is_all_words(rows[at - 1]))
            if kind == "remark" or (kind == "setting" and not is_named):
                start, doubtful = at + 1, None
            elif doubtful is None and kind in ("setting", "mistyped") and not is_told:
                doubtful = at
        if not is_told and not start and len(rows) > 1 and self.width > 1:
            start = int(rows[0] == ("", *map(str, range(self.width - 1))))  # as pandas has it
        if not is_told and not start and self._may_be_numbered(rows[0]):
            doubtful = 0
        if doubtful is not None or start == len(rows):
            line = spans[doubtful or 0][0] + 1
            raise InputError(
                f"line {line} could be a header or data; mend it, or set the option header to "
                f"{line} if it is a header, or else to {line - 1}"
            )
        return start

    def end(self, rows: Sequence[Row]) -> int:
        """How many rows come before the footer."""
        end = len(rows)
        for at in reversed(range(len(rows))):
            if (kind := self._kind(rows[at])) == "data":
                break
            # Among labelled rows, a full one is a sample whatever it holds.
            is_sample = self._has_labels and self._is_all_words(rows[at])
            end = at if kind == "remark" and not is_sample else end
        return end

    def headings(self, lines: Sequence[str], delimiter: str) -> list[Row]:
        """Those of the lines that have a cell above every column of numbers."""
        rows = [[cell.strip().strip("'") for cell in row] for row in split(lines, delimiter)]
        if self.is_spaced:  # R leaves its column of row names unnamed
            rows = [["", *row] if len(row) == self.width - 1 else row for row in rows]
            return [row for row in rows if len(row) == self.width]
        return [[*row, *[""] * self.width][: self.width] for row in rows if row[self.numeric[-1] :]]

    def _kind(self, row: Row) -> Literal["data", "remark", "setting", "mistyped", "gap"]:
        cells = [row[at] for at in self.numeric if at < len(row)]
        is_other_width = len(row) != self.width if self.is_spaced else len(row) <= self.numeric[-1]
        starts_with_word = _is_word(row[0]) and not self._has_labels
        is_dashes = len(row) > 1 and not "".join(row).strip(" -–—")
        if is_dashes or _SUMMARY.fullmatch(row[0]) or (is_other_width and _is_word(row[0])):
            return "remark"
        has_number, is_dated = any(map(is_number, cells)), is_text(row[0]) and not _is_word(row[0])
        if starts_with_word or (any(map(_is_word, cells)) and not (has_number or is_dated)):
            return "setting" if has_number else "remark"
        if any(map(is_text, cells)):
            return "mistyped"
        return "data" if has_number and not is_other_width else "gap"

    def _is_all_words(self, row: Row) -> bool:
        return len(row) == self.width and all(map(_is_word, row))

    def _may_be_numbered(self, row: Row) -> bool:
        """Whether it is 0, 1, …, as pandas names columns, above numbers none of which is whole."""
        whole = [each for each in self._typical if any(cell.isdecimal() for cell in each)]
        return row == tuple(map(str, range(self.width))) and len(self._typical) > 3 > 2 * len(whole)


def _is_word(cell: str) -> bool:
    """Whether a cell is text that is neither a date nor a mistyped sample, such as `about 0.5`."""
    return is_text(cell) and not _MISTYPED.fullmatch(cell.strip().strip("'").replace("T", " "))


def _merit(row: Row, wanted: set[str]) -> tuple[int, int, int]:
    """Names differ from one another and have no brackets, which tells them from units."""
    names = {cell.casefold() for cell in row if not is_missing(cell) and cell[0] not in "([="}
    words = set(filter(is_text, names))
    return len(wanted & words), len(names), len(words)


def _records(
    lines: Sequence[str], delimiter: str, *, skip: int
) -> tuple[list[Row], list[tuple[int, int]]]:
    """The rows that are neither empty nor comments, and the lines that each spans."""
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines[skip:], delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    spans, first = [], skip
    for row in reader:
        end = skip + reader.line_num
        # A lone "" is how a missing value is written in a single column.
        is_filled = "".join(row).strip() or lines[first].strip() == '""'
        if is_filled and not ("#" in row[0] and COMMENT.match(lines[first])):
            rows.append(tuple(row))  # the garbage collector passes over tuples, halving the time
            spans.append((first, end))
        first = end
    if spans and "".join(lines[slice(*spans[-1])]).count('"') % 2 and "\n" in rows[-1][-1]:
        raise InputError(f"a quotation mark on line {spans[-1][0] + 1} is never closed")
    return rows, spans
