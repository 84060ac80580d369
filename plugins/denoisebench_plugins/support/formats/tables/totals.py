"""Telling a last row of totals from a sample, where no label says so."""

import math
from collections.abc import Sequence

import numpy as np

from denoisebench import FloatArray
from denoisebench_plugins.support.formats.tables.cells import is_missing, is_number

_FEWEST_TERMS = 8
_AS_DISPLAYED = 1e-3
"""How far a total may be from the sum of cells that a spreadsheet saved with fewer digits."""


def ends_in_total(rows: Sequence[Sequence[str]], values: FloatArray) -> bool:
    """Whether a column's last value is the sum of the others, and cannot be so by chance."""
    others, last = np.nan_to_num(values[:-1]), values[-1]
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(others.sum())
        repeats_a_spike = np.isclose(others, last, rtol=1e-6, atol=0).any()
    if np.count_nonzero(others) < _FEWEST_TERMS or not total or repeats_a_spike:
        return False
    if _lacks_its_time(rows) or abs(last) / 2 > np.abs(others).max():
        return math.isclose(last, total, rel_tol=_AS_DISPLAYED)
    # Among values of few digits, the last may well equal the sum.
    has_many_digits = f"{last:.4g}" != f"{last:.9g}"
    return has_many_digits and math.isclose(last, total, rel_tol=1e-9)


def _lacks_its_time(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the last row starts with a blank or a word, where the one above has a number."""
    above, last = rows[-2][0], rows[-1][0]
    return not is_missing(above) if is_missing(last) else is_number(above) != is_number(last)
