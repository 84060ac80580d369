"""Figures as PNG and PDF files.

Drawing is the slow part of a report. So margins are fixed, which saves a layout pass, there are no
minor ticks and no mathtext, and pyplot is never imported.
"""

import math
import warnings
from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from denoisebench.api.arrays import FloatArray
from denoisebench.report import style
from denoisebench.report.crops import draw_crops
from denoisebench.report.document import Axis, Chart, Crops, Figure, Series, Traces
from denoisebench.report.escape import shortened
from denoisebench.report.sections.wording import compact
from denoisebench.report.ticks import tick

_DPI = 250
_WIDTH = 3.5
"""In inches, as are the other lengths. That is a column of a two-column paper."""
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.6, 0.14, 0.42, 0.06
_LINE = 0.16
_HEIGHT, _STRIP, _BETWEEN = 2.0, 0.45, 0.12
"""Of a chart's panels together, of its small panel, and of the space between the two."""
_CHARACTERS = 54
"""About how many fit across a figure."""
_MOST_MARKERS = 30
_SIGNAL_STRIPS = 3.5
_FAINT = "#c8c8c8"


def draw(figure: Figure, stamp: str) -> dict[str, bytes]:
    """The figure in each format, with `stamp` in its metadata."""
    with style.figure_style(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        match figure.content:
            case Chart() as chart:
                sheet = _chart(chart)
            case Traces() as traces:
                sheet = _traces(traces)
            case Crops() as crops:
                sheet = draw_crops(crops, _DPI)
        canvas = FigureCanvasAgg(sheet)
        canvas.draw()  # type: ignore[no-untyped-call]
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
        png, pdf, notes = BytesIO(), BytesIO(), PngInfo()
        notes.add_text("Comment", stamp)
        image.save(png, "png", dpi=(_DPI, _DPI), compress_level=2, pnginfo=notes)
        # Text as outlines: publishers refuse Type 3 fonts, and embedding TrueType triples the time.
        for text in sheet.findobj(Text):
            text.set_path_effects([Normal()])
        FigureCanvasPdf(sheet).print_pdf(  # type: ignore[no-untyped-call]
            pdf, metadata={"CreationDate": None, "Keywords": stamp}
        )
    return {"png": png.getvalue(), "pdf": pdf.getvalue()}


def _sheet(height: float) -> Sheet:
    return Sheet(figsize=(_WIDTH, _BOTTOM + height + _TOP), dpi=_DPI)


def _panel(sheet: Sheet, bottom: float, height: float) -> Axes:
    total = sheet.get_figheight()
    box = (
        _LEFT / _WIDTH,
        (_BOTTOM + bottom) / total,
        1 - (_LEFT + _RIGHT) / _WIDTH,
        height / total,
    )
    axes = sheet.add_axes(box)
    # Fixed positions spare matplotlib from measuring every tick label to place these.
    axes.xaxis.set_label_coords(0.5, -0.25 / height)
    axes.yaxis.set_label_coords(-0.16, (_HEIGHT / 2 - bottom) / height)
    axes.set_title("", y=1)
    return axes


def _chart(chart: Chart) -> Sheet:
    labels = [shortened(series.label, _CHARACTERS - 8) for series in chart.series]
    if [series.label for series in chart.series] == [chart.y.label]:
        labels = []
    columns = _legend_columns(labels)
    sheet = _sheet(_HEIGHT + _LINE * math.ceil(len(labels) / columns) + 0.05)
    main, small = _panels(sheet, chart)
    panels = sorted({main, small}, key=lambda axes: axes.get_position().y0)
    for axes in panels:
        axes.set(
            xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log else "linear"
        )
    lines = [_draw(small if series.is_apart else main, series) for series in chart.series]
    main.margins(0.06)
    small.margins(0.06, 0.08 if small is main else 0.2)
    limits = [axes.get_xlim() for axes in panels]
    for axes in panels:
        axes.set_xlim(min(low for low, _ in limits), max(high for _, high in limits))
        tick(axes.xaxis, chart.x)
        tick(axes.yaxis, chart.y, most=6 if axes is main else 2)
        axes.tick_params(labelbottom=axes is panels[0])
        axes.grid()
    panels[0].set_xlabel(shortened(chart.x.label, 46))
    main.set_ylabel(shortened(chart.y.label, 40))
    if labels:
        sheet.legend(
            lines,
            labels,
            loc="upper center",
            ncols=columns,
            borderaxespad=0,
            columnspacing=1.2,
            handletextpad=0.5,
            labelspacing=0.4,
        )
    return sheet


def _panels(sheet: Sheet, chart: Chart) -> tuple[Axes, Axes]:
    """The main panel, and that of the series that lie apart, on the side where they lie."""
    apart = [np.nanmean(series.y) for series in chart.series if series.is_apart]
    if not apart:
        return (whole := _panel(sheet, 0, _HEIGHT)), whole
    rest = next(np.nanmean(series.y) for series in chart.series if not series.is_apart)
    height = _HEIGHT - _STRIP - _BETWEEN
    if apart[0] < rest:
        return _panel(sheet, _STRIP + _BETWEEN, height), _panel(sheet, 0, _STRIP)
    return _panel(sheet, 0, height), _panel(sheet, height + _BETWEEN, _STRIP)


def _legend_columns(labels: Sequence[str]) -> int:
    """For the fewest rows that fit. Matplotlib fills each column before the next."""
    widths = np.array([len(label) + 6 for label in labels])
    for rows in range(1, len(labels)):
        columns = math.ceil(len(labels) / rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= _CHARACTERS - 4:
            return columns
    return 1


def _draw(axes: Axes, series: Series) -> Line2D:
    if series.kind == "limit":
        axes.update_datalim([(1, series.y[0])], updatex=False)
        return axes.axhline(series.y[0], color=style.GRAY, linestyle="--", linewidth=1, zorder=1.8)
    colour, marker = style.colour(series.style), style.marker(series.style)
    if series.kind == "curve":
        return axes.plot(series.x, series.y, color=colour)[0]
    if series.kind == "constant":
        # The marker tells apart lines of one colour.
        return axes.plot(
            series.x, series.y, f"--{marker}", color=colour, linewidth=1, markevery=[0]
        )[0]
    if series.kind == "reference":
        return axes.plot(series.x, series.y, f":{marker}", color=colour, markerfacecolor="none")[0]
    if series.x.size == 1:
        return axes.plot(series.x, series.y, marker, color=colour, markersize=7)[0]
    if series.low is not None and series.high is not None:
        # One broken line is much cheaper than `errorbar`. Caps show where hidden bars end.
        ends = np.column_stack([series.low, series.high, np.full_like(series.x, np.nan)])
        if axes.get_yscale() == "log":
            ends[ends <= 0] = np.nanmin(series.y) / 2
        axes.plot(series.x.repeat(3), ends.ravel(), "-_", color=colour, linewidth=0.8, markersize=4)
    every = math.ceil(series.x.size / _MOST_MARKERS)
    return axes.plot(series.x, series.y, color=colour, marker=marker, markevery=every)[0]


def _traces(traces: Traces) -> Sheet:
    """The signals overlaid, and below them a strip for each error, all in one set of axes."""
    x, strips = traces.start + np.arange(traces.noisy.size), len(traces.estimates)
    base = traces.noisy if traces.clean is None else traces.clean
    height = 0.4 * (_SIGNAL_STRIPS + strips)
    axes = _panel(sheet := _sheet(height), 0, height)
    both = np.append(base, traces.noisy)
    low, span = float(both.min()), float(np.ptp(both)) or 1.0
    noise, errors = traces.noisy - base, [series.y - base for series in traces.estimates]
    reach = np.abs(noise).max() or np.abs(errors).max(initial=0) or span

    def signal(y: FloatArray) -> FloatArray:
        return np.interp(y, (low - span / 20, low + 1.05 * span), (0.05, _SIGNAL_STRIPS))

    axes.plot(x, signal(traces.noisy), color=_FAINT, linewidth=0.6)
    if traces.clean is not None:
        axes.plot(x, signal(traces.clean), color=style.GRAY, linewidth=2)
    what = "change by" if traces.clean is None else "error of"
    for row, series in enumerate(traces.estimates):
        colour, middle = style.colour(series.style), -row - 0.62
        axes.plot(x, signal(series.y), color=colour, linewidth=0.7)
        for error, ink in ((noise, _FAINT), (errors[row], colour)):
            axes.plot(x, middle + 0.34 * (error / reach).clip(-1, 1), color=ink, linewidth=0.7)
        label = shortened(series.label, _CHARACTERS - 16)
        axes.text(x[0], -row - 0.25, f" {what} {label}", size=7.5)
    marks = np.array(MaxNLocator(4).tick_values(low, low + span))
    marks = marks[(low <= marks) & (marks <= low + span)]
    axes.set_yticks(signal(marks), [compact(mark) for mark in marks])
    limits = x[0], max(x[-1], x[0] + 1)
    axes.set(xlim=limits, ylim=(-strips - 0.05, _SIGNAL_STRIPS), xlabel="sample")
    tick(axes.xaxis, Axis("sample"))
    return sheet
