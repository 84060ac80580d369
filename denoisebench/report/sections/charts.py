"""The data behind each chart of scores."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores, Standing
from denoisebench.analysis.statistics import Average, Basis, Mask
from denoisebench.api.arrays import FloatArray
from denoisebench.report.document import Axis, Chart, Figure, Series
from denoisebench.report.sections import wording

MOST_SERIES = 10


def level_figure(scores: Scores, context: Sequence[ExpectedValue]) -> Figure | None:
    """The ranking metric against the noise level, with quoted values for context."""
    standing = scores.ranking
    shown = np.isfinite(standing.average.value) & ~standing.partial
    if shown.any(axis=0).sum() < 2:
        return None
    series, cut = _series(scores, standing.average, shown)
    series += _references(scores, context)
    chart = Chart(_level_axis(scores), _metric_axis(standing, series), series)
    caption = f"{wording.title(scores)}: {standing.metric.name} against the noise level."
    return Figure(f"level {wording.title(scores)}", caption + _bars(scores) + cut, chart)


def gap_figure(scores: Scores, gap: Gap) -> Figure | None:
    """The gap to the optimum against the noise level."""
    shown = gap.known & np.isfinite(gap.estimate.value)
    if shown.any(axis=0).sum() < 2:
        return None
    series, cut = _series(scores, gap.estimate, shown)
    optimum = wording.method_name(scores.methods[gap.optimum])
    series.append(Series(optimum, np.zeros(1), np.zeros(1), kind="limit"))
    chart = Chart(_level_axis(scores), Axis(wording.gap_name(scores, gap)), series)
    caption = f"{wording.title(scores)}: {wording.gap_name(scores, gap)}, lower is better."
    return Figure(f"gap {wording.title(scores)}", caption + _bars(scores) + cut, chart)


def time_figure(scores: Scores) -> Figure | None:
    """Quality at the middle level, since an average over levels would mean little."""
    standing = scores.ranking
    level = int(np.argsort(scores.levels)[len(scores.levels) // 2])
    values = standing.average.value[:, level]
    shown = standing.ranked[:, level] & np.isfinite(values) & (scores.seconds > 0)
    if shown.sum() < 2:
        return None
    methods, cut = _foremost(standing, shown)
    factor, unit = wording.time_unit(scores.seconds[methods].max())
    times = factor * scores.seconds
    series = [
        Series(wording.method_name(scores.methods[i]), times[[i]], values[[i]], style=i)
        for i in methods
    ]
    time_axis = Axis(f"median time for a case ({unit})", log=True)
    chart = Chart(time_axis, _metric_axis(standing, series), series)
    where = wording.level_of(scores, scores.levels[level])
    caption = f"{wording.title(scores)}: {standing.metric.name} at {where}, against time."
    return Figure(f"time {wording.title(scores)}", caption + cut, chart)


def _foremost(standing: Standing, shown: Mask) -> tuple[list[int], str]:
    """The methods to draw, and a sentence for the caption if that is not all of them."""
    places = np.argsort(standing.order, axis=0).sum(axis=1)
    methods = sorted(np.flatnonzero(shown).tolist(), key=lambda method: places[method])
    cut = f" Only the best {MOST_SERIES} of {len(methods):,} denoisers are drawn."
    return sorted(methods[:MOST_SERIES]), cut if len(methods) > MOST_SERIES else ""


def _series(scores: Scores, estimate: Average, shown: Mask) -> tuple[list[Series], str]:
    order = np.argsort(scores.levels)
    methods, cut = _foremost(scores.ranking, np.asarray(shown.any(axis=1)))
    value, low, high = (
        np.where(shown & np.isfinite(each), each, np.nan)[:, order]
        for each in (estimate.value, estimate.low, estimate.high)
    )
    x = np.array(scores.levels)[order]
    return [
        Series(
            wording.method_name(scores.methods[i]), x, value[i], style=i, low=low[i], high=high[i]
        )
        for i in methods
    ], cut


def _references(scores: Scores, context: Sequence[ExpectedValue]) -> list[Series]:
    groups: dict[tuple[str, bool], dict[float, float]] = defaultdict(dict)
    for verdict in context:
        everywhere = verdict.entry.level is None and not verdict.entry.values
        if verdict.level in scores.levels:
            groups[verdict.entry.denoiser, everywhere][verdict.level] = verdict.expected
    styles = {method.name: index for index, method in enumerate(scores.methods)}
    series = []
    for (name, everywhere), points in list(groups.items())[:MOST_SERIES]:
        x, y = np.array(sorted(points.items()), dtype=float).T
        if everywhere:
            series.append(Series(name, x, y, kind="limit"))
        else:
            style = styles.setdefault(name, len(styles))
            series.append(Series(f"{name} (quoted)", x, y, style=style, kind="reference"))
    return series


def _level_axis(scores: Scores) -> Axis:
    noise = scores.manifest.noise_named(scores.noise)
    in_decibels = noise is not None and noise.scale == "snr_db"
    log = not in_decibels and _spans(np.array(scores.levels), factor=20)
    return Axis(wording.level_axis(noise), log)


def _metric_axis(standing: Standing, series: Sequence[Series]) -> Axis:
    values = np.concatenate([each.y for each in series])
    log = standing.metric.unit != "dB" and _spans(values, factor=8)
    return Axis(wording.metric_name(standing.metric), log)


def _spans(values: FloatArray, *, factor: float) -> bool:
    return bool(0 < factor * np.nanmin(values) <= np.nanmax(values))


def _bars(scores: Scores) -> str:
    return "" if scores.ranking.averager.basis is Basis.NOTHING else " Bars are 95% intervals."
