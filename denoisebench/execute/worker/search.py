"""A search for the best parameters that needs no gradients and keeps to a budget.

Half the budget surveys the whole space. The rest refines the best point by compass search:
try a step each way along each axis and diagonal, and halve the steps when none helps.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Point = tuple[float, ...]

_FINEST_STEP = 1e-5


@dataclass(frozen=True)
class Interval:
    """An axis on a log scale."""

    low: float
    high: float
    whole: bool = False

    def at(self, position: float) -> float:
        value: float = self.low * (self.high / self.low) ** position
        return round(value) if self.whole else float(f"{value:.4g}")


Axis = Interval | Sequence[Any]


def maximise(
    score: Callable[[dict[str, Any]], float], axes: Mapping[str, Axis], budget: int
) -> dict[str, Any]:
    """The best setting found in at most `budget` calls of `score`. Ties go to the middle."""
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
    while len(tried) < budget and step > _FINEST_STEP:
        nearby = _neighbours(best, list(axes.values()), step)
        if better := next((point for point in nearby if value(point) > value(best)), None):
            best = better
        else:
            step /= 2
    return setting(best)


def bounds_reached(setting: Mapping[str, Any], axes: Mapping[str, Axis]) -> dict[str, str]:
    """The parameters that lie on the `lower` or the `upper` end of their interval."""
    return {
        name: end
        for name, axis in axes.items()
        for end, position in (("lower", 0), ("upper", 1))
        if isinstance(axis, Interval) and setting[name] == axis.at(position)
    }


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
    for index, (at, axis) in enumerate(zip(point, axes, strict=True)):
        steps = [_clamped(at - step), _clamped(at + step)]
        moves = steps if isinstance(axis, Interval) else _centres(axis)
        yield from ((*point[:index], move, *point[index + 1 :]) for move in moves)
    # Parameters often trade off against each other, which leaves a ridge that no axis follows.
    lines = [index for index, axis in enumerate(axes) if isinstance(axis, Interval)]
    for pair in itertools.combinations(lines, 2):
        for signs in itertools.product((-1, 1), repeat=2):
            shifts = dict(zip(pair, signs, strict=True))
            yield tuple(_clamped(at + step * shifts.get(i, 0)) for i, at in enumerate(point))


def _clamped(position: float) -> float:
    return min(max(position, 0.0), 1.0)
