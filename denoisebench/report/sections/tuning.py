"""The parameter values that tuning chose."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from denoisebench.analysis.scores import Scores
from denoisebench.api.errors import Status
from denoisebench.api.text import listed
from denoisebench.report.document import Cell, Table
from denoisebench.report.sections import wording
from denoisebench.report.sections.legends import oracle_note
from denoisebench.report.sections.marks import level_header
from denoisebench.results.row import grouped

_BOUND = "§"


def tuning_table(scores: Scores) -> Table | None:
    """The value chosen for each parameter and level, if any method was tuned."""
    methods = {method.name: method for method in scores.methods if method.tuning != "fixed"}
    if not methods:
        return None
    tuned = (row for row in scores.rows if row.method in methods and row.status == Status.OK)

    chosen: dict[tuple[str, str], dict[float, list[Any]]] = defaultdict(lambda: defaultdict(list))
    bounded = {
        (b.method, b.parameter, b.level)
        for b in scores.manifest.bounds
        if (b.source, b.noise) == (scores.source.name, scores.noise)
    }
    for method, level, params in grouped(tuned, "method", "level", "params"):
        for name, value in json.loads(params).items():
            if name not in methods[method].params:
                chosen[method, name][level].append(value)
    if not chosen:
        return None

    cells = [
        [Cell(wording.method_name(methods[method])), Cell(name)]
        + [
            Cell(_values(values[level]), mark=_BOUND if (method, name, level) in bounded else "")
            for level in scores.levels
        ]
        for (method, name), values in chosen.items()
    ]
    notes = oracle_note(scores)
    if any(row.tuning == "noisy data" for row in scores.rows):
        notes.append("Tuning saw the noisy data that is scored, and no clean data.")
    if bounded:
        notes.append(f"{_BOUND} On a bound of the search, so a better value may lie beyond it.")
    if any(len(set(map(str, each))) > 1 for values in chosen.values() for each in values.values()):
        notes.append("Where there are several values, each item or fold of items had its own.")
    if any(None in each for values in chosen.values() for each in values.values()):
        notes.append("“Default” means that none was set, and so the denoiser chose for itself.")
    header = ["denoiser", "parameter", *level_header(scores)]
    return Table(f"{wording.title(scores)}: tuned values", header, cells, notes, labels=2)


def _values(values: Sequence[Any]) -> str:
    if values and all(isinstance(value, float) for value in values):
        return wording.span(wording.setting(end, digits=3) for end in (min(values), max(values)))
    named = ("default" if value is None else wording.setting(value) for value in values)
    return listed(named, most=3) or wording.ABSENT
