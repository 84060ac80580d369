"""Checking a denoiser's `per_level` against its parameters, and against the suite's levels."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from denoisebench.components.params import check_params
from denoisebench.suite.entry import Entry
from denoisebench.suite.problems import Problems


def names_in(per_level: Mapping[float, Mapping[str, Any]]) -> set[str]:
    """The parameters that it sets at any level."""
    return {name for own in per_level.values() for name in own}


def params_by_level(entry: Entry, params: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """These parameters as they are at each level that the entry lists."""
    return [{**params, **own} for own in entry.per_level.values()]


def check_values(entry: Entry, folder: Path, problems: Problems) -> None:
    """Each level's own values must suit the component."""
    for level, own in entry.per_level.items():
        for name, message in check_params(
            entry.component, {**entry.params, **own}, folder
        ).problems:
            if name in own:
                problems.add((*entry.location, "per_level", level, name), message)


def check_levels(entry: Entry, levels: set[float], problems: Problems) -> None:
    """`per_level` may have levels to spare, unless one of them could be a mistyped one."""
    at, spare = (*entry.location, "per_level"), entry.per_level.keys() - levels
    if spare and levels - entry.per_level.keys():
        known = ", ".join(f"{level:g}" for level in sorted(levels))
        problems.add((*at, min(spare)), f"the suite has no level {min(spare):g}; it has {known}")
        return
    for level, name in product(sorted(levels), entry.needs_per_level):
        if name not in entry.per_level.get(level, {}):
            problems.add(at, f"{entry.label} needs the parameter {name!r} at the level {level:g}")
