"""A history as a figure: a panel for each scenario, level and metric, with each method's line."""

import io
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from denoisebench.api.errors import InputError
from denoisebench.gate.events import Event
from denoisebench.gate.files import write_whole
from denoisebench.gate.history import HistoryEntry, ScoreKey
from denoisebench.gate.verdict import place
from denoisebench.report import style
from denoisebench.report.escape import plain

MAX_PANELS = 120
_COLUMNS = 3
_TICKS = 8


def plot_history(entries: Sequence[HistoryEntry], events: Sequence[Event], path: Path) -> None:
    """Draw each score across commits, with its drops ringed."""
    panels: defaultdict[tuple[str, str, float, str], list[ScoreKey]] = defaultdict(list)
    for series in sorted({series for entry in entries for series in entry.series}):
        panels[series[1:]].append(series)
    if not 0 < len(panels) <= MAX_PANELS:
        raise InputError(
            f"a plot takes 1 to {MAX_PANELS} combinations of source, noise, level and metric, "
            f"not {len(panels):,}"
        )
    methods = sorted({series.method for panel in panels.values() for series in panel})
    looks = {method: index for index, method in enumerate(methods)}
    columns = min(len(panels), _COLUMNS)
    rows = math.ceil(len(panels) / columns)
    with style.figure_style():
        height = max(2.9 * rows, 0.2 * len(methods))
        figure = Figure(figsize=(3.8 * columns + 1.6, height), layout="constrained")
        lines: dict[str, Line2D] = {}
        for number, key in enumerate(sorted(panels), start=1):
            axes = figure.add_subplot(rows, columns, number)
            for series in panels[key]:
                own = [event for event in events if event.series == series]
                lines[series.method] = _draw(axes, series, entries, own, looks[series.method])
            _label(axes, panels[key][0], entries)
        figure.legend(lines.values(), map(plain, lines), loc="outside right upper")
        figure.savefig(picture := io.BytesIO(), format=path.suffix[1:].lower(), dpi=150)
    write_whole(path, picture.getvalue())


def _draw(
    axes: Axes,
    series: ScoreKey,
    entries: Sequence[HistoryEntry],
    events: Sequence[Event],
    look: int,
) -> Line2D:
    resets = {event.index for event in events if event.kind == "reset"}
    points = []
    for index, entry in enumerate(entries):
        if index in resets:  # Scores on either side do not compare, so no line joins them.
            points.append((index, math.nan))
        means = entry.series.get(series)
        points.append((index, means.scores[series.metric] if means else math.nan))
    x, y = zip(*points, strict=True)
    (line,) = axes.plot(x, y, color=style.colour(look), marker=style.marker(look))
    for index in (event.index for event in events if event.kind == "drop"):
        point = index, dict(points)[index]
        axes.plot(*point, marker="o", markersize=11, fillstyle="none", color="red")
        axes.annotate(
            plain(entries[index].commit)[:16],
            point,
            xytext=(-9, 0),
            textcoords="offset points",
            color="red",
            ha="right",
            va="center",
        )
    return line


def _label(axes: Axes, series: ScoreKey, entries: Sequence[HistoryEntry]) -> None:
    unit = next(e.metrics[series.metric].unit for e in reversed(entries) if series in e.series)
    axes.set_title(plain(place(series._asdict())))
    axes.set_ylabel(plain(f"{series.metric} ({unit})" if unit else series.metric))
    ticks = range(len(entries) - 1, -1, -math.ceil(len(entries) / _TICKS))
    labels = [plain(entries[index].commit)[:16] for index in ticks]
    axes.set_xticks(ticks, labels, rotation=35, ha="right")
    axes.margins(0.1, 0.12)
    axes.grid(axis="y")
