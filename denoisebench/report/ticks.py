"""Where the ticks of an axis go, and what they say."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from denoisebench.report.document import Axis
from denoisebench.report.escape import plain
from denoisebench.report.sections.wording import compact

_CHARACTERS = 40
"""About how many digits fit along a horizontal axis."""
_MOST_GIVEN = 12
_MANY_DECADES = 2.5
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def tick(drawn: DrawnAxis, axis: Axis, most: int = 6) -> None:
    """Put ticks where the data lie, if that is at a few places, and otherwise at round numbers."""
    low, high = drawn.get_view_interval()
    decades = math.log10(high / low) if axis.log else 0
    places = list(axis.ticks)
    is_given = bool(axis.names) or 0 < len(places) <= _MOST_GIVEN
    if not is_given:
        places = [each for each in _round_places(low, high, decades, most) if low <= each <= high]
    labels = list(map(plain, axis.names)) or _numbers(places, decades)
    if is_given:
        scale = np.log if axis.log else np.asarray
        along = (scale(places) - scale(low)) / (scale(high) - scale(low))
        labels = _spaced(labels, (_CHARACTERS * along).tolist())
    drawn.set_minor_locator(NullLocator())
    drawn.set_ticks(places, labels)


def _round_places(low: float, high: float, decades: float, most: int) -> Sequence[float]:
    if decades < 0.8:
        return MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
    multiples = (1, 2, 5) if decades < _MANY_DECADES else (1,)
    return LogLocator(subs=multiples, numticks=9).tick_values(low, high)


def _numbers(places: Sequence[float], decades: float) -> list[str]:
    if decades >= _MANY_DECADES:
        powers = np.log10(places)
        if np.allclose(powers, powers.round()):
            return ["10" + str(round(power)).translate(_SUPERSCRIPTS) for power in powers]
    return list(map(compact, places))


def _spaced(labels: Sequence[str], centres: Sequence[float]) -> list[str]:
    """Blank each label that would touch the one before. Centres are counted in characters."""
    kept, end = [""] * len(labels), -math.inf
    for index in np.argsort(centres).tolist():
        half = len(labels[index]) / 2
        if centres[index] - half >= end:
            kept[index], end = labels[index], centres[index] + half
    return kept
