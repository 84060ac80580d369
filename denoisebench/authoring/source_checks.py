"""The checks of a source."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from denoisebench.authoring.check_result import CheckResult, Fault, Remark, attempt
from denoisebench.components.component import Component
from denoisebench.evaluation.sample import Item
from denoisebench.plan.sources import Source, Summary
from denoisebench.suite.entry import Entry

_ITEMS = 5


def source_checks(component: Component, params: Mapping[str, Any]) -> Iterator[CheckResult]:
    """Check the first few items of a source, and its model."""
    open_source = partial(Source, Entry(component.name, component, dict(params)), Path.cwd(), 0)
    opened = cache(open_source)
    items = cache(lambda: _first_items(opened()))
    yield (first := attempt("items", "load", items))
    if first.status != "pass":
        return
    yield attempt("items", "repeatable", partial(_repeatable, open_source, items()))
    yield attempt("items", "distinct", partial(_distinct, items()))
    yield attempt("items", "within range", partial(_within_range, items()))
    yield attempt("model", "can be pickled", lambda: opened().model)


def _first_items(source: Source) -> list[Item]:
    return list(source.load(source.names[:_ITEMS]))


def _repeatable(open_source: Callable[[], Source], items: list[Item]) -> None:
    again = _first_items(open_source())
    if [(i.name, Summary.of(i)) for i in items] != [(i.name, Summary.of(i)) for i in again]:
        raise Fault(
            "loading twice gave different items. Draw random numbers from `rng` alone, "
            "and list the names in a fixed order"
        )


def _distinct(items: list[Item]) -> None:
    if len({Summary.of(item).sha256 for item in items}) < len(items):
        raise Remark("two items are the same; a Synthetic must draw from the `rng` it is given")


def _within_range(items: list[Item]) -> None:
    for item in items:
        low, high = item.data_range or (-np.inf, np.inf)
        slack = 1e-9 * (high - low)
        if item.clean is None:  # Noise may carry it out of range.
            continue
        if item.clean.min() < low - slack or item.clean.max() > high + slack:
            raise Fault(
                f"{item.name} runs from {item.clean.min():g} to {item.clean.max():g}, outside "
                f"{low:g} to {high:g}. Scale it, or declare a wider `data_range`"
            )
