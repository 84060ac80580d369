"""Holding the rows of `results.csv` to the manifest, as people edit that file."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from denoisebench.api.columns import REAL_NOISE
from denoisebench.api.errors import Status
from denoisebench.api.text import counted
from denoisebench.results.manifest import Manifest

if TYPE_CHECKING:
    import pandas as pd

CASE = ["source", "noise", "item", "level", "repeat", "method"]
"""The columns that tell one case from another, in the order that sorts a run's rows."""


def require_whole(results: "pd.DataFrame", manifest: Manifest) -> None:
    """Raise a ValueError unless each case of the run has one row. The index holds row numbers."""
    advice = "; to join runs, use `denoisebench merge`"
    for column, places in _places(results, manifest).items():
        if (foreign := results[column][places < 0]).size:
            value = foreign.tolist()[0]
            raise ValueError(
                f"row {foreign.index[0]} has the {column} {value!r}, which this run lacks{advice}"
            )
    if (odd := results["status"][~results["status"].isin(list(Status))]).size:
        raise ValueError(f"row {odd.index[0]} has the unknown status {odd.iloc[0]!r}")
    if (again := results.index[results.duplicated(CASE)]).size:
        raise ValueError(f"row {again[0]} repeats the case of an earlier row{advice}")
    expected = _full_size(results, manifest) if manifest.cases is None else manifest.cases
    if len(results) != expected:
        raise ValueError(
            f"it has {counted(len(results), 'row')}, but the run had {counted(expected, 'case')}; "
            "to leave some out of a table, use the suite's `report` section"
        )


def in_run_order(results: "pd.DataFrame", manifest: Manifest) -> "pd.DataFrame":
    """The rows as a run gives them, however they have been sorted."""
    return results.loc[_places(results, manifest).sort_values(CASE).index]


def _places(results: "pd.DataFrame", manifest: Manifest) -> "pd.DataFrame":
    """Where the manifest lists each row's source, noise and so on; −1 if it does not."""
    levels = {noise.name: noise.levels for noise in manifest.noises} | {REAL_NOISE: [0]}
    known: dict[tuple[str, ...], Iterable[tuple[object, ...]]] = {
        ("source",): ((each.name,) for each in manifest.sources),
        ("noise",): ((name,) for name in levels),
        ("source", "item"): ((each.name, item) for each in manifest.sources for item in each.items),
        ("noise", "level"): ((name, level) for name, own in levels.items() for level in own),
        ("repeat",): ((repeat,) for repeat in range(manifest.repeats)),
        ("method",): ((each.name,) for each in manifest.methods),
    }
    places = {}
    for columns, values in known.items():
        order = {value: place for place, value in enumerate(values)}
        rows = zip(*(results[column].tolist() for column in columns), strict=True)
        places[columns[-1]] = [order.get(row, -1) for row in rows]
    return results[[]].assign(**places)


def _full_size(results: "pd.DataFrame", manifest: Manifest) -> int:
    """The cases of a run whose manifest does not count them."""
    samples = 0
    for source in manifest.sources:
        met = set(results["noise"][results["source"] == source.name])
        levels = sum(len(noise.levels) for noise in manifest.noises if noise.name in met)
        samples += len(source.items) * (levels * manifest.repeats or 1)
    return samples * len(manifest.methods)
