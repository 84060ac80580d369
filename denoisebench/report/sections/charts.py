"""The data behind each chart of scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.gap import Gap
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.statistics import mean
from denoisebench.api.arrays import FloatArray
from denoisebench.api.text import listed
from denoisebench.report.document import Axis, Chart, Figure, Series
from denoisebench.report.sections import legends, quantities, wording
from denoisebench.report.sections.quantities import Quantity

MOST_SERIES = 10
LOG_SPAN = 20
"""Levels and parameters that differ by this factor get a logarithmic axis."""
_FAR_DB, _FAR_SHARE = 3.0, 0.2
"""How far behind the best a method must be for a panel of its own: in dB, or as a share of it."""


def level_figure(scores: Scores, context: Sequence[ExpectedValue]) -> Figure | None:
    """The ranking metric against the noise level, with quoted values for context."""
    return _against_level(
        "level", scores, quantities.score_of(scores), _references(scores, context)
    )


def difference_figure(scores: Scores) -> Figure | None:
    """The same less one method's score, which shows what differences between items would hide."""
    differences = quantities.differences_of([scores])
    return _against_level("difference", scores, differences[0]) if differences else None


def gap_figure(scores: Scores, gap: Gap) -> Figure | None:
    """The gap to the optimum against the noise level."""
    return _against_level("gap", scores, quantities.gap_of(scores, gap))


def time_figure(scores: Scores, level: int) -> Figure | None:
    """Quality at one level, since an average over levels would mean little."""
    score = quantities.score_of(scores)
    values = score.average.value[:, level]
    shown = scores.ranking.ranked[:, level] & np.isfinite(values) & (scores.seconds > 0)
    if shown.sum() < 2:
        return None
    factor, unit = wording.time_unit(scores.seconds[shown].max())
    times = factor * scores.seconds
    series = [
        Series(wording.method_name(scores.methods[i]), times[[i]], values[[i]], style=i)
        for i in np.flatnonzero(shown).tolist()
    ]
    chart, remarks = chart_of(Axis(f"median time for a case ({unit})", log=True), score, series)
    where = wording.level_of(scores, scores.levels[level])
    caption = f"{wording.title(scores)}: {score.name} at {where}, against time."
    return Figure(f"time {wording.title(scores)}", caption, chart, remarks=remarks)


def chart_of(
    x: Axis, quantity: Quantity, measured: Sequence[Series], others: Sequence[Series] = ()
) -> tuple[Chart, str]:
    """A chart of the best of these series, and what its caption must say of it."""
    merit = quantity.sign * np.array([each.y for each in measured])
    best = np.fmax.reduce(merit, axis=0, initial=-np.inf if quantity.zero is None else 0)
    behind = mean(best - merit)
    kept = np.argsort(behind, kind="stable")[:MOST_SERIES]
    values = np.concatenate([each.y for each in (*(measured[i] for i in kept), *others)])
    is_score = quantity.zero is None
    is_error = is_score and quantity.unit != "dB" and quantity.sign < 0
    y = Axis(quantity.name, log=is_error and quantities.spans(values, quantities.LOG_SPAN))

    apart = [] if y.log else _far_behind(quantity, [measured[i] for i in kept], behind[kept], best)
    # Among several scores, bars would show how the items differ, and not how the methods do.
    has_bars = not is_score or len(measured) == 1
    series = [replace(measured[i], is_apart=measured[i].label in apart) for i in sorted(kept)]
    series = series if has_bars else [replace(each, low=None, high=None) for each in series]

    remarks = ""
    if any(each.low is not None and np.isfinite(each.low).any() for each in series):
        remarks += f" Bars are {'' if is_score else 'paired '}95% intervals."
    if apart:
        remarks += f" The small panel has {listed(apart)}, on another scale."
    if len(measured) > MOST_SERIES:
        remarks += f" Only the best {MOST_SERIES} of {len(measured):,} denoisers are drawn."
    return Chart(x, y, [*series, *others]), remarks


def _far_behind(
    quantity: Quantity, ranked: Sequence[Series], behind: FloatArray, best: FloatArray
) -> list[str]:
    """The last few series, if they trail the `best` so far that they would flatten the rest."""
    if quantity.unit == "dB":
        far = _FAR_DB
    elif quantity.zero is None:
        far = _FAR_SHARE * np.abs(best[np.isfinite(best)]).max()
    else:
        far = 2 * float(np.median(behind))
    lines = len(ranked) if quantity.zero is None else len(ranked) + 1
    has_constants = any(each.kind == "constant" for each in ranked)
    for count in range(1, (lines + 1) // 2):
        if has_constants and ranked[-count].kind != "constant":  # It is what the chart is about.
            break
        if behind[-count] > max(far, 2 * behind[-count - 1]):
            return [each.label for each in ranked[-count:]]
    return []


def zero_line(scores: Scores, quantity: Quantity) -> list[Series]:
    """The method that a quantity is measured from, if any."""
    if quantity.zero is None:
        return []
    name = wording.method_name(scores.methods[quantity.zero])
    return [Series(name, np.zeros(1), np.zeros(1), kind="limit")]


def _against_level(
    kind: str, scores: Scores, quantity: Quantity, references: Sequence[Series] = ()
) -> Figure | None:
    shown = quantity.known & np.isfinite(quantity.average.value)
    if shown.any(axis=0).sum() < 2:
        return None
    order, average = np.argsort(scores.levels), quantity.average
    value, low, high = (
        np.where(shown & np.isfinite(each), each, np.nan)[:, order]
        for each in (average.value, average.low, average.high)
    )
    x = np.array(scores.levels)[order]
    series = [
        Series(wording.method_name(method), x, value[i], style=i, low=low[i], high=high[i])
        for i, method in enumerate(scores.methods)
        if shown[i].any()
    ]
    others = [*references, *zero_line(scores, quantity)]
    chart, remarks = chart_of(_level_axis(scores), quantity, series, others)
    caption = f"{wording.title(scores)}: {quantity.name} against the noise level."
    remarks += "".join(f" {note}" for note in legends.uneven_note(scores))
    return Figure(f"{kind} {wording.title(scores)}", caption, chart, remarks=remarks)


def _references(scores: Scores, context: Sequence[ExpectedValue]) -> list[Series]:
    groups: dict[tuple[str, str, bool], dict[float, float]] = defaultdict(dict)
    for verdict in context:
        entry = verdict.entry
        if verdict.level in scores.levels:
            points = groups[entry.denoiser, entry.citation, verdict.is_limit]
            points[verdict.level] = verdict.expected
    styles = {method.name: index for index, method in enumerate(scores.methods)}
    series = []
    for (name, _, is_limit), points in list(groups.items())[:MOST_SERIES]:
        x, y = np.array(sorted(points.items()), dtype=float).T
        if is_limit:
            label = wording.denoiser_name(scores.manifest, name)
            series.append(Series(label, x, y, kind="limit"))
        else:
            style = styles.setdefault(name, len(styles))
            label = wording.quoted_name(scores.manifest, name)
            series.append(Series(label, x, y, style=style, kind="reference"))
    return series


def _level_axis(scores: Scores) -> Axis:
    noise = scores.manifest.noise_named(scores.noise)
    in_decibels = noise is not None and noise.scale == "snr_db"
    log = not in_decibels and quantities.spans(np.array(scores.levels), LOG_SPAN)
    return Axis(wording.level_axis(noise), log, ticks=sorted(scores.levels))
