"""Tables and charts against a swept parameter of a source, a noise or a denoiser."""

from collections.abc import Iterator, Sequence

import numpy as np

from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.sweeps import Line, Sweep, held
from denoisebench.report.document import Axis, Cell, Figure, Series, Table
from denoisebench.report.sections import charts, legends, marks, quantities, wording
from denoisebench.report.sections.quantities import Quantity
from denoisebench.results.manifest import EntryRecord
from denoisebench.suite.report import PlotKind

_MOST_LEVELS = 3
"""Each level of a sweep is a chart. Of more levels, only the first, middle and last are drawn."""


def sweep_tables(sweep: Sweep) -> Iterator[Table]:
    """The ranking metric, and the gap to the optimum if there is one, by value."""
    yield _table(sweep, list(map(quantities.score_of, sweep.scenarios)))
    if gaps := _gaps(sweep):
        yield _table(sweep, gaps)


def sweep_figures(sweep: Sweep) -> Iterator[Figure | None]:
    """At each level, the ranking metric, and the gap or else the differences from the best."""
    kinds: list[PlotKind] = ["sweep"]
    if _gaps(sweep):
        kinds.append("sweep-gap")
    elif sweep.kind != "denoiser":
        kinds.append("sweep-difference")
    order = np.argsort(sweep.scenarios[0].levels).tolist()
    if len(order) > _MOST_LEVELS:
        order = [order[0], order[len(order) // 2], order[-1]]
    for level in order:
        yield from (sweep_figure(kind, sweep, level) for kind in kinds)


def sweep_figure(kind: PlotKind, sweep: Sweep, level: int) -> Figure | None:
    """The ranking metric, its gap or its difference against the parameter, if that is known."""
    if kind == "sweep-gap":
        along = _gaps(sweep)
    elif kind == "sweep-difference":
        along = quantities.differences_of(sweep.scenarios)
    else:
        along = list(map(quantities.score_of, sweep.scenarios))
    return _figure(kind, sweep, along, level) if along else None


def _gaps(sweep: Sweep) -> list[Quantity]:
    """The gap at each value, with nothing known at a value that lacks the others' optimum."""
    gaps = [(scores, gap_to_optimum(scores)) for scores in dict.fromkeys(sweep.scenarios)]
    found = {scores: quantities.gap_of(scores, gap) for scores, gap in gaps if gap}
    if not found:
        return []
    first = next(iter(found.values()))
    same = {scores: each for scores, each in found.items() if each.name == first.name}
    return [same.get(scores) or first.unknown() for scores in sweep.scenarios]


def _table(sweep: Sweep, along: Sequence[Quantity]) -> Table:
    first, is_score = sweep.scenarios[0], along[0].zero is None

    def cell(index: int, method: int, level: int) -> Cell:
        scores, quantity = sweep.scenarios[index], along[index]
        if is_score:
            return marks.score_cell(scores, scores.ranking, method, level)
        return marks.gap_cell(scores, quantity, method, level)

    labels = ["noise", "denoiser"] if len(first.levels) > 1 else ["denoiser"]
    shown = [line for line in sweep.lines if not line.is_constant]
    listed = [line for line in shown if is_score or _is_known(line, along)]
    rows = []
    for level, value in enumerate(first.levels):
        noise = [Cell(wording.level_of(first, value))] if len(first.levels) > 1 else []
        for line in listed:
            cells = [cell(index, method, level) for index, method in enumerate(line.methods)]
            rows.append([*noise, Cell(_name(sweep, line)), *cells])
    header = [*labels, *(wording.settings({sweep.parameter: value}) for value in sweep.values)]
    coverage = dict.fromkeys(legends.coverage(each, each.ranking) for each in sweep.scenarios)
    notes = [*coverage] if len(coverage) == 1 else ["Intervals are 95%."]
    notes += legends.mark_notes(rows)
    if is_score and len({m for line in shown for m in line.methods}) < len(first.methods):
        notes.append("The best is that of all denoisers, and may not be shown here.")
    notes += legends.oracle_note(first)
    notes += dict.fromkeys(
        note for each in sweep.scenarios for note in legends.estimated_note(each)
    )
    where = "" if len(first.levels) > 1 else f" at {wording.level_of(first, *first.levels)}"
    title = f"{_title(sweep)}: {along[0].name}{where}, by {sweep.parameter}"
    return Table(title, header, rows, notes, labels=len(labels))


def _is_known(line: Line, along: Sequence[Quantity]) -> bool:
    """Whether it has the quantity at any value and level."""
    return any(each.known[method].any() for each, method in zip(along, line.methods, strict=True))


def _figure(kind: str, sweep: Sweep, along: Sequence[Quantity], level: int) -> Figure | None:
    first, axis = sweep.scenarios[0], _axis(sweep)
    x = np.array(axis.ticks, dtype=float)
    order, series = np.argsort(x), []
    for line in sweep.lines:
        points = np.full((3, x.size), np.nan)
        for index, (quantity, method) in enumerate(zip(along, line.methods, strict=True)):
            if quantity.known[method, level]:
                at = quantity.average[method, level]
                points[:, index] = at.value, at.low, at.high
        value, low, high = np.where(np.isfinite(points), points, np.nan)[:, order]
        name, style = _name(sweep, line), line.methods[0]
        if np.isnan(value).all():
            continue
        if line.is_constant:
            series.append(Series(name, x[order], value, style=style, kind="constant"))
        else:
            series.append(Series(name, x[order], value, style=style, low=low, high=high))
    if not any(each.kind == "measured" for each in series):
        return None
    chart, remarks = charts.chart_of(axis, along[0], series, charts.zero_line(first, along[0]))
    where = wording.level_of(first, first.levels[level])
    caption = f"{_title(sweep)}: {along[0].name} at {where}, against {sweep.parameter}."
    return Figure(
        f"{kind} {sweep.parameter} {where} {_title(sweep)}", caption, chart, remarks=remarks
    )


def _axis(sweep: Sweep) -> Axis:
    if all(type(value) in (int, float) for value in sweep.values):
        log = quantities.spans(np.array(sweep.values, dtype=float), charts.LOG_SPAN)
        return Axis(sweep.parameter, log, ticks=sweep.values)
    names = list(map(wording.setting, sweep.values))
    return Axis(sweep.parameter, ticks=list(range(len(names))), names=names)


def _title(sweep: Sweep) -> str:
    scores = sweep.scenarios[0]
    manifest, source, noise = scores.manifest, scores.source.name, scores.noise
    if sweep.kind == "source":
        source = _without(sweep, scores.source)
    elif sweep.kind == "noise" and (record := manifest.noise_named(noise)):
        noise = _without(sweep, record)
    return wording.scenario_name(manifest, source, noise)


def _name(sweep: Sweep, line: Line) -> str:
    method = sweep.scenarios[0].methods[line.methods[0]]
    if sweep.kind == "denoiser" and not line.is_constant:
        method = method.model_copy(update={"display": _without(sweep, method)})
    return wording.method_name(method)


def _without(sweep: Sweep, record: EntryRecord) -> str:
    """An entry's name, less the parameter that changes along the sweep."""
    label = sweep.scenarios[0].manifest.report.names.get(record.sweep_label, record.sweep_label)
    others = held(record, sweep.parameter)
    return f"{label} ({wording.settings(others)})" if others else label
