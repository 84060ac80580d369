"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

import numpy as np

from denoisebench import FloatArray

Decimal = Literal["point", "comma"]
QUANTITY = re.compile(r"(?!\d\d?\.\d\d?\.\d\d)\W{0,3}\d[\d.,]*\s?\D{0,5}")
"""A number, perhaps with a unit or a currency sign, that is not a date."""

_MISSING = re.compile(r"|[-–—.?]|[-+]?nan|n/?a|null|none|#[a-z/0]+[!?]|#n/?[av]", re.IGNORECASE)
_SPACES = " \u00a0\u202f'’"  # each separates thousands somewhere


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}{_SPACES}]\d{{3}})+)"
    fraction = r"(?:\.\d*)" if mark == "." else r"(?:,\d+)"
    return re.compile(rf"[-+−]?(?:(?:{whole}{fraction}?|[{mark}]\d+)(?:e[-+−]?\d+)?|inf)", re.I)


_NUMBER = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_TO_PLAIN = {
    "point": str.maketrans("−", "-", "," + _SPACES),
    "comma": str.maketrans("−,", "-.", "." + _SPACES),
}


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return any(pattern.fullmatch(cell.strip()) for pattern in _NUMBER.values())


def is_missing(cell: str) -> bool:
    """Whether a cell stands for a missing value."""
    return _MISSING.fullmatch(cell.strip()) is not None


def is_text(cell: str) -> bool:
    """Whether a cell holds neither a number nor a missing value."""
    return not is_number(cell) and not is_missing(cell)


def parse(cells: Sequence[str], decimal: Decimal) -> FloatArray:
    """Read cells as numbers, giving NaN for each that is not one."""
    # Most columns need no pattern matching, which takes several times as long.
    joined = "\0".join(cells)
    if "_" not in joined and (decimal == "point" or "." not in joined):
        with suppress(ValueError):
            plain = cells if decimal == "point" else joined.replace(",", ".").split("\0")
            return np.array(plain, dtype=np.float64)
    matches, to_plain = _NUMBER[decimal].fullmatch, _TO_PLAIN[decimal]
    texts = map(str.strip, cells)
    return np.array([float(one.translate(to_plain)) if matches(one) else np.nan for one in texts])
