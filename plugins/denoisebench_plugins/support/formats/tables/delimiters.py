"""Finding the character between the cells of a text table."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from denoisebench import InputError
from denoisebench_plugins.support.formats.data_file import NoData, ReadOptions
from denoisebench_plugins.support.formats.tables.cells import is_number, is_text

COMMENT = re.compile(r"\s*#(?![A-Z/0]+[!?]|N/?[AV]\b)")  # but not a spreadsheet's #N/A or #DIV/0!
_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def spread(rows: Sequence[Any]) -> Sequence[Any]:
    """Up to 200 rows from all over a table, from which to learn its layout."""
    return rows[:: len(rows) // 200 + 1]


def split(lines: Iterable[str], delimiter: str) -> list[list[str]]:
    """The cells of each line. A space as the delimiter stands for any run of white space."""
    lines = (line.replace("\t", " ").strip() if delimiter == " " else line for line in lines)
    return [next(csv.reader([one], delimiter=delimiter, skipinitialspace=True)) for one in lines]


def with_cells(row: str, cells: Mapping[int, str], delimiter: str) -> str:
    """A row's text with some cells replaced. Its quotes and spaces stay as they were."""
    marks = " \t" if delimiter == " " else re.escape(delimiter)
    gap = r"^\s*|[ \t]+" if delimiter == " " else f"^ *|{marks} *"
    pieces = re.split(rf'({gap})((?:"(?:""|[^"])*")?[^{marks}\r\n]*)', row)
    for at, new in cells.items():  # Each cell follows an empty piece and a gap.
        pieces[3 * at + 2] = f'"{new}"' if '"' in pieces[3 * at + 2] or delimiter in new else new
    return "".join(pieces)


def delimiter_of(lines: Sequence[str], options: ReadOptions) -> str:
    """The one that is set, or else the one that best splits the lines that look like data."""
    if given := _NAMES.get(options.delimiter or "", options.delimiter):
        if len(given) > 1 or given in '"\r\n':
            raise InputError(f"the delimiter must be one character, tab or space, not {given!r}")
        return given
    content = [line for line in lines if line.strip(" \t\r\n,;") and not COMMENT.match(line)]
    sample = [line for line in spread(content)[::-1] if re.search(r"\d", line)]
    unlabelled = [line for line in sample if re.match(r"\W*\d", line)]
    sample = unlabelled if 4 * len(unlabelled) > len(sample) else sample
    if not sample:
        raise NoData("it holds no column of numbers")

    def splits(delimiter: str, test: Callable[[Iterable[bool]], bool] = any) -> bool:
        rows = split(sample, delimiter)
        good = sum(len(row) > 1 and test(map(is_number, row)) for row in rows)
        return 2 * good > len(rows) or (2 * good == len(rows) and len(rows[0]) > 1)

    for delimiter in "\t;|":
        if splits(delimiter):
            return delimiter
    if splits(" ", all):
        return " "
    if splits(",") and not _has_decimal_commas(content, sample, options):
        return ","
    is_column = 2 * sum(is_number(line.strip().strip('"')) for line in sample) >= len(sample)
    # Prose also has numbers between spaces, but not the same count of words on every line.
    is_even = 2 * max(Counter(map(len, split(sample, " "))).values()) > len(sample) > 2
    return " " if is_even and not is_column and splits(" ") else "\t"


def _has_decimal_commas(lines: Sequence[str], sample: Sequence[str], options: ReadOptions) -> bool:
    """Whether lines such as `1,5` hold one number each, not two."""
    numbers = [line.strip() for line in sample if is_number(line)]
    if 2 * len(numbers) <= len(sample) or options.decimal == "point":
        return False
    if options.decimal == "comma" or any("." in number for number in numbers):
        return options.decimal == "comma"  # 1,234.5 is a counter and a value
    if first := next(at for at, line in enumerate(lines) if not is_text(line)):
        return len(split([lines[first - 1]], ",")[0]) == 1
    raise InputError(
        f"a line such as {numbers[-1]!r} could be one number or two; set the option decimal to "
        "comma for one, or to point for two"
    )
