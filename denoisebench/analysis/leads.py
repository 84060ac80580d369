"""How far the best method leads, with intervals that allow for all the comparisons on a source.

The levels share 5% of error. Within a level, a best method that beats every rival needs no more
allowance for having been chosen than a two-sided test gives, since more rivals make that harder to
do by luck. Otherwise any pair might have been set apart, so all pairs divide the level's share.
Beaten rivals and settled levels then stop counting, as in Holm's procedure.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr, betainc, comb

from denoisebench.analysis.statistics import TAIL, Average, Averager, paired
from denoisebench.api.arrays import FloatArray, Mask

_DRAWS = 4000
_MOST_UNITS = 200
"""Enough items or repeats to show how the levels are correlated."""


class Leads(NamedTuple):
    """By method and level. A method is beaten if its interval lies above zero."""

    average: Average
    confidence: FloatArray
    """By level: that of each interval alone."""


def leads(
    merit: FloatArray,
    best: NDArray[np.intp],
    ranked: Mask,
    averager: Averager,
    widen: Callable[[Average, float | FloatArray], Average] = lambda lead, tail: lead,
) -> Leads:
    """The lead of each level's `best` method, from cases in which higher is better.

    `widen` adds any error that the cases do not show to an interval that has such a tail.
    """
    levels = np.arange(len(best))
    differences = paired(merit[best, levels], merit)

    def at(tail: float | FloatArray) -> Average:
        return widen(replace(averager, tail=tail)(differences), tail)

    low = at(TAIL).low
    rivals = ranked & ~np.isnan(low) & (np.abs(differences) > 0).any(axis=(-1, -2))
    closest = np.where(rivals, low, np.inf).argmin(axis=0)
    units = averager.units(differences[closest, levels])[:, :_MOST_UNITS]
    tails = np.zeros(len(levels))
    while True:
        share = _share(units[rivals.any(axis=0)], averager.uses_signs)
        is_outright = ~(rivals & (at(share).low <= 0)).any(axis=0)
        pairs = np.where(is_outright, 1, comb(rivals.sum(axis=0) + 1, 2))
        # Tails only grow, so that the last intervals agree with every earlier verdict.
        tails = np.maximum(tails, share / pairs)
        lead = at(tails)
        if not (beaten := rivals & (lead.low > 0)).any():
            return Leads(lead, 1 - 2 * tails)
        rivals &= ~beaten


def _share(units: FloatArray, uses_signs: bool) -> float:
    """The tail for each row at which, among equals, one or more of them errs 5% of the time."""
    if len(units) < 2:
        return TAIL
    by_luck = _luckiest_tails(units, uses_signs)
    # The sign test has few possible tails, so take the last that is wholly within the 5%.
    allowed = by_luck[by_luck < np.quantile(by_luck, 2 * TAIL, method="higher")]
    return float(np.clip(1.001 * allowed.max(initial=0), TAIL / len(units), TAIL))


def _luckiest_tails(units: FloatArray, uses_signs: bool) -> FloatArray:
    """The smallest one-sided p-value of any row, in each of many draws in which none differs.

    A draw flips the signs of the units or, for Student's t, rotates them. It does the same to every
    row, which keeps the correlation of levels that share items.
    """
    units = np.nan_to_num(units, posinf=0, neginf=0)
    units, count = units[units.any(axis=1)], units.shape[1]
    if uses_signs:
        sums = np.sign(_directions(count)) @ np.where(units > 0, 1.0, -1.0).T
        dissenters = (count - np.abs(sums).max(axis=1, initial=0).astype(int)) // 2
        return np.asarray(bdtr(dissenters, count, 0.5))
    cosines = _directions(count) @ _normalised(units).T
    largest = np.abs(cosines).max(axis=1, initial=0).clip(max=1)
    return np.asarray(betainc((count - 1) / 2, 0.5, 1 - largest**2) / 2)


@lru_cache(4)
def _directions(count: int) -> FloatArray:
    """Seeded, so that a report reads the same each time that it is built."""
    return _normalised(np.random.default_rng(0).standard_normal((_DRAWS, count)))


def _normalised(rows: FloatArray) -> FloatArray:
    return np.asarray(rows / np.hypot.reduce(rows, axis=1, keepdims=True))
