"""A search for the best parameters that needs no gradients and keeps to a budget.

Half the budget surveys the whole space. The rest refines the best point by compass search:
try a step each way along each axis and diagonal, and halve the steps when none helps.
If the survey ends on the bound of an interval that widens, ever longer steps go past it first.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Point = tuple[float, ...]

_FINEST_STEP = 1e-5
_WIDENING = 1e6
"""The factor by which a search may pass either end of an interval that widens."""


@dataclass(frozen=True)
class Interval:
    """An axis on a log scale, with `low` at position 0 and `high` at position 1."""

    low: float
    high: float
    whole: bool = False
    widens: bool = False

    def at(self, position: float) -> float:
        value: float = self.low * (self.high / self.low) ** position
        return round(value) if self.whole else float(f"{value:.4g}")

    def clamped(self, position: float) -> float:
        """The nearest position that a search may visit."""
        reach = math.log(_WIDENING) / math.log(self.high / self.low) * self.widens
        return min(max(position, -reach), 1 + reach)


Axis = Interval | Sequence[Any]


def maximise(
    score: Callable[[dict[str, Any]], float], axes: Mapping[str, Axis], budget: int
) -> dict[str, Any]:
    """The best setting found in at most `budget` calls of `score`. Ties go to the middle.

    A search that gains by widening an interval has more ground to cover, and gets half as many
    calls again.
    """
    tried: dict[str, float] = {}

    def setting(point: Point) -> dict[str, Any]:
        return {name: _value(axes[name], at) for name, at in zip(axes, point, strict=True)}

    def value(point: Point) -> float:
        key = repr(setting(point))
        if key not in tried and len(tried) < budget:
            tried[key] = score(setting(point))
        return tried.get(key, -math.inf)

    survey, step = _survey(list(axes.values()), budget)
    best = max(sorted(survey, key=lambda point: sum(abs(at - 0.5) for at in point)), key=value)
    if (beyond := _widened(best, list(axes.values()), 2 * step, value)) is not None:
        (best, step), budget = beyond, budget + budget // 2
    while len(tried) < budget and step > _FINEST_STEP:
        nearby = _neighbours(best, list(axes.values()), step)
        if better := next((point for point in nearby if value(point) > value(best)), None):
            best = better
        else:
            step /= 2
    return setting(best)


def bounds_reached(
    setting: Mapping[str, Any], axes: Mapping[str, Axis], tried: Sequence[Mapping[str, Any]] = ()
) -> dict[str, str]:
    """The parameters on the `lower` or the `upper` end of their interval, as far as it widened."""
    bounds = {}
    for name, axis in axes.items():
        if isinstance(axis, Interval) and name in setting:
            values = [axis.at(0), axis.at(1), *(each[name] for each in tried if name in each)]
            if setting[name] in (min(values), max(values)):
                bounds[name] = "lower" if setting[name] == min(values) else "upper"
    return bounds


def is_inside(setting: Mapping[str, Any], axes: Mapping[str, Axis]) -> bool:
    """Whether a setting keeps to the intervals as they were given."""
    return all(
        axis.at(0) <= setting[name] <= axis.at(1)
        for name, axis in axes.items()
        if isinstance(axis, Interval)
    )


def _widened(
    point: Point, axes: Sequence[Axis], spacing: float, value: Callable[[Point], float]
) -> tuple[Point, float] | None:
    """A better point past the bounds that this one is on, and a step to refine it with."""
    found = None
    for (index, axis), end in itertools.product(enumerate(axes), (0, 1)):
        if isinstance(axis, Interval) and axis.widens and axis.at(point[index]) == axis.at(end):
            # A step too short to reach the next whole number would gain nothing.
            least = math.log(1 + 1 / max(axis.at(end), 1), axis.high / axis.low) * axis.whole
            stride = end - point[index] + max(spacing, least) * (1 if end else -1)
            while value(further := _moved(point, axes, {index: stride})) > value(point):
                point, found, stride = further, (further, abs(stride) / 2), 2 * stride
    return found


def _value(axis: Axis, position: float) -> Any:
    if isinstance(axis, Interval):
        return axis.at(position)
    return axis[min(int(position * len(axis)), len(axis) - 1)]


def _centres(choices: Sequence[Any]) -> list[float]:
    return [(index + 0.5) / len(choices) for index in range(len(choices))]


def _survey(axes: Sequence[Axis], budget: int) -> tuple[list[Point], float]:
    """Points that cover the unit cube, and half of their spacing."""
    intervals = sum(isinstance(axis, Interval) for axis in axes)
    combinations = math.prod(len(axis) for axis in axes if not isinstance(axis, Interval))
    allowance = (budget + 1) // 2 if intervals else budget
    side = int((allowance / combinations) ** (1 / max(intervals, 1)) + 1e-9)
    if side >= (3 if intervals else 1):
        line = [index / max(side - 1, 1) for index in range(side)]
        grid = (line if isinstance(axis, Interval) else _centres(axis) for axis in axes)
        return list(itertools.product(*grid)), 0.5 / max(side - 1, 1)
    # Too many axes for a grid: use the R-sequence of Roberts (2018), which has low discrepancy.
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (len(axes) + 1))
    strides = [ratio ** -(power + 1) for power in range(len(axes))]
    return [tuple((0.5 + n * s) % 1 for s in strides) for n in range((budget + 1) // 2)], 0.2


def _neighbours(point: Point, axes: Sequence[Axis], step: float) -> Iterator[Point]:
    for index, axis in enumerate(axes):
        if isinstance(axis, Interval):
            yield from (_moved(point, axes, {index: shift}) for shift in (-step, step))
        else:
            yield from ((*point[:index], at, *point[index + 1 :]) for at in _centres(axis))
    # Parameters often trade off against each other, which leaves a ridge that no axis follows.
    lines = [index for index, axis in enumerate(axes) if isinstance(axis, Interval)]
    for pair in itertools.combinations(lines, 2):
        for shifts in itertools.product((-step, step), repeat=2):
            yield _moved(point, axes, dict(zip(pair, shifts, strict=True)))


def _moved(point: Point, axes: Sequence[Axis], shifts: Mapping[int, float]) -> Point:
    return tuple(
        axis.clamped(at + shifts.get(index, 0)) if isinstance(axis, Interval) else at
        for index, (at, axis) in enumerate(zip(point, axes, strict=True))
    )
