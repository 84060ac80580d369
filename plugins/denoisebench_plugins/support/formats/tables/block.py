"""Finding the block of numbers in a text table, and the names above it.

The rows that most of a file is made of give the block's width and its columns of numbers. A row
with none of those numbers is a remark. Remarks before the first row of numbers are titles, names
and units, and those from the last one on are a footer. Whatever lies between is data.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from denoisebench import InputError
from denoisebench_plugins.support.formats.data_file import NoData, ReadOptions
from denoisebench_plugins.support.formats.tables.cells import is_missing, is_number, is_text
from denoisebench_plugins.support.formats.tables.delimiters import (
    COMMENT,
    delimiter_of,
    split,
    spread,
)

Row = Sequence[str]
Lines = tuple[int, int]
"""The start and the stop of a slice of lines."""

_MOST_HEADINGS = 100
_MOST_STRAYS = 16  # rows of nothing but numbers among the titles and the footer
_SUMMARY = re.compile(r"\s*(grand total|total|sum|mean|average)\s*:?\s*", re.IGNORECASE)
_MISTYPED = re.compile(r"[^:=]*(?<![\w.])\d+[.,]\d[^:=]*|[-+]?\d[\W\d_]*")


class Table:
    """The rows of data, the slice of lines that each `spans`, and the `names` of the columns."""

    def __init__(self, lines: Sequence[str], options: ReadOptions) -> None:
        self.delimiter = delimiter_of(lines, options)
        self._is_spaced = self.delimiter == " "
        rows, spans = _records(lines, self.delimiter, skip=options.header or 0)
        self._learn_form(rows)
        start = 0 if options.header == 0 else self._start(rows, spans, options.header is not None)
        end = self._end(rows)
        self.rows, self.spans = rows[start:end], spans[start:end]
        self._find_names(lines, options)
        self._check_header(rows[start - 1] if start else ())
        self._check_alone([*rows[:start], *rows[end:]], [*spans[:start], *spans[end:]])
        self._check_widths()

    def _check_header(self, above: Row) -> None:
        """Decimal commas between commas give the data more cells than its header has."""
        is_wider = not any(self.names) and 1 < len(above) < self.width
        if is_wider and self.delimiter == ",":
            raise InputError(
                f"line {self.spans[0][0] + 1} has {self.width} cells, more than the header; if "
                "commas are also decimal marks, save it with semicolons, or set the option header"
            )

    def _check_alone(self, others: Sequence[Row], spans: Sequence[Lines]) -> None:
        """Many rows of nothing but numbers among the titles and the footer are a second table."""
        pairs = zip(others, spans, strict=True)
        strays = [first + 1 for row, (first, _) in pairs if not any(map(is_text, row))]
        if len(strays) > _MOST_STRAYS + len(self.rows) / 10:
            raise InputError(f"line {strays[0]} starts another table; give each a file of its own")

    def _check_widths(self) -> None:
        for row, (first, _) in zip(self.rows, self.spans, strict=True):
            # Some programs drop empty cells at a row's end; between spaces, any may be missing.
            if len(row) != self.width and (self._is_spaced or "".join(row[self.width :]).strip()):
                raise InputError(
                    f"line {first + 1} has {len(row)} cells where most have {self.width}; mend "
                    "it, or set the option delimiter or header"
                )

    def _learn_form(self, rows: Sequence[Row]) -> None:
        """Find the width of a row of data, and the `numeric` places in it."""
        sample = [row for row in reversed(spread(rows)) if any(map(is_number, row))]
        forms = Counter((len(r), is_text(r[0])) for r in sample for cell in r if is_number(cell))
        if not forms:
            raise NoData("it holds no column of numbers")
        form = max(forms, key=forms.__getitem__)
        self.width = form[0]
        self._typical = [row for row in sample if (len(row), is_text(row[0])) == form]
        columns = list(zip(*self._typical, strict=True))
        counts = [(sum(map(is_number, cells)), sum(map(is_text, cells))) for cells in columns]
        self.numeric = [at for at, (good, bad) in enumerate(counts) if good >= max(bad, 1)]
        self._has_labels = any(map(_is_word, columns[0][: len(columns[0]) // 2 + 1]))

    def _find_names(self, lines: Sequence[str], options: ReadOptions) -> None:
        """Choose among the `headings`, which have a cell above every column of numbers."""
        above = lines[: self.spans[0][0] if options.header is None else options.header]
        # A comment may name the columns, as numpy.savetxt writes it.
        above = [re.sub("[\udc80-\udcff]", "\ufffd", s.lstrip("# ")) for s in above if s.strip()]
        rows = split(above[-1 if options.header else -_MOST_HEADINGS :], self.delimiter)
        rows, blank = [[cell.strip().strip("'") for cell in r] for r in rows], [""] * self.width
        if self._is_spaced:  # R leaves its column of row names unnamed
            rows = [["", *r][-self.width :] for r in rows if self.width - len(r) in (0, 1)]
        self.headings = [[*r, *blank][: self.width] for r in rows if r[self.numeric[-1] :]]
        wanted = {str(column) for column in options.columns}
        self.names = max(self.headings[::-1], key=lambda row: _merit(row, wanted), default=blank)

    def _start(self, rows: Sequence[Row], spans: Sequence[Lines], is_told: bool) -> int:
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
        if not is_told and not start and len(rows) > 1:  # pandas names columns 0, 1, …
            numbers = tuple(map(str, range(self.width)))
            start = int(self.width > 1 and rows[0] == ("", *numbers[:-1]))
            whole_rows = sum(any(map(str.isdecimal, row)) for row in self._typical)
            if rows[0] == numbers and len(self._typical) > 3 and whole_rows < 2:
                doubtful = 0
        if doubtful is not None or start == len(rows):
            line = spans[doubtful or 0][0] + 1
            raise InputError(
                f"line {line} could be a header or data; mend it, or set the option header to "
                f"{line} if it is a header, or else to {line - 1}"
            )
        return start

    def _end(self, rows: Sequence[Row]) -> int:
        """How many rows come before the footer."""
        end = len(rows)
        for at in reversed(range(len(rows))):
            if (kind := self._kind(rows[at])) == "data":
                break
            # Among labelled rows, a full one is a sample whatever it holds.
            is_sample = self._has_labels and self._is_all_words(rows[at])
            end = at if kind == "remark" and not is_sample else end
        return end

    def _kind(self, row: Row) -> Literal["data", "remark", "setting", "mistyped", "gap"]:
        cells = [row[at] for at in self.numeric if at < len(row)]
        is_other_width = len(row) != self.width if self._is_spaced else not row[self.numeric[-1] :]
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


def _is_word(cell: str) -> bool:
    """Whether a cell is text that is neither a date nor a mistyped sample, such as `about 0.5`."""
    return is_text(cell) and not _MISTYPED.fullmatch(cell.strip().strip("'").replace("T", " "))


def _merit(row: Row, wanted: set[str]) -> tuple[int, ...]:
    """Names differ from one another and have no brackets, which tells them from units."""
    names = {cell.casefold() for cell in row if not is_missing(cell) and cell[0] not in "([="}
    words = set(filter(is_text, names))
    found = {name for name in wanted if name.casefold() in words}
    return len(found), len(found & {*row}), len(names), len(words)


def _records(lines: Sequence[str], delimiter: str, *, skip: int) -> tuple[list[Row], list[Lines]]:
    """The rows that are neither empty nor comments, and the lines that each spans."""
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    reader = csv.reader(lines[skip:], delimiter=delimiter, skipinitialspace=True)
    rows, spans, first = list[Row](), [], skip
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
