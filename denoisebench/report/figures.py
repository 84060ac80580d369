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
from matplotlib.axis import Axis as MplAxis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import FigureCanvasPdf
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from denoisebench.api.arrays import FloatArray
from denoisebench.report import style
from denoisebench.report.document import Chart, Crops, Figure, Series, Traces
from denoisebench.report.escape import plain
from denoisebench.report.sections.wording import compact

_DPI = 200
_WIDTH = 4.4
"""In inches, as are the other lengths."""
_LEFT, _RIGHT, _BOTTOM, _TOP = 0.66, 0.14, 0.46, 0.08
_LINE = 0.175
_CHARACTERS = 62
"""About how many fit across a figure."""
_MOST_MARKERS = 30
_SIGNAL_STRIPS = 3.5
_FAINT = "#c8c8c8"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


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
                sheet = _crops(crops)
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


def _axes(height: float, *, above: float = 0.0) -> tuple[Sheet, Axes]:
    total = _BOTTOM + height + _TOP + above
    sheet = Sheet(figsize=(_WIDTH, total), dpi=_DPI)
    box = (_LEFT / _WIDTH, _BOTTOM / total, 1 - (_LEFT + _RIGHT) / _WIDTH, height / total)
    axes = sheet.add_axes(box)
    # Fixed positions spare matplotlib from measuring every tick label to place these.
    axes.xaxis.set_label_coords(0.5, -0.27 / height)
    axes.yaxis.set_label_coords(-0.135, 0.5)
    axes.set_title("", y=1)
    return sheet, axes


def _chart(chart: Chart) -> Sheet:
    labels = [_shorten(series.label, _CHARACTERS - 8) for series in chart.series]
    if [series.label for series in chart.series] == [chart.y.label]:
        labels = []
    columns = _legend_columns(labels)
    sheet, axes = _axes(2.3, above=_LINE * math.ceil(len(labels) / columns) + 0.05)
    if chart.x.log:
        axes.set_xscale("log")
    if chart.y.log:
        axes.set_yscale("log")
    lines = [_draw(axes, series) for series in chart.series]
    axes.set_xlabel(_shorten(chart.x.label, 54))
    axes.set_ylabel(_shorten(chart.y.label, 38))
    _tick(axes.xaxis, axes.get_xlim(), log=chart.x.log)
    _tick(axes.yaxis, axes.get_ylim(), log=chart.y.log)
    axes.grid()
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
    if series.kind == "reference":
        return axes.plot(series.x, series.y, f":{marker}", color=colour, markerfacecolor="none")[0]
    if series.x.size == 1:
        return axes.plot(series.x, series.y, marker, color=colour, markersize=7)[0]
    if series.low is not None and series.high is not None:
        # One broken line is much cheaper than `errorbar`.
        ends = np.column_stack([series.low, series.high, np.full_like(series.x, np.nan)])
        if axes.get_yscale() == "log":
            ends[ends <= 0] = np.nanmin(series.y) / 2
        axes.plot(series.x.repeat(3), ends.ravel(), color=colour, linewidth=0.8)
    every = math.ceil(series.x.size / _MOST_MARKERS)
    return axes.plot(series.x, series.y, color=colour, marker=marker, markevery=every)[0]


def _tick(axis: MplAxis, limits: Sequence[float], *, log: bool) -> None:
    low, high = limits
    decades = math.log10(high / low) if log else 0
    if decades < 0.8:
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high)
    else:
        ticks = LogLocator(subs=(1, 2, 5) if decades < 2.5 else (1,), numticks=9).tick_values(
            low, high
        )
    ticks = [tick for tick in ticks if low <= tick <= high]
    powers = decades >= 2.5
    axis.set_minor_locator(NullLocator())
    axis.set_ticks(ticks)
    axis.set_major_formatter(FuncFormatter(lambda x, _: _power(x) if powers else compact(x)))


def _power(value: float) -> str:
    return "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS)


def _traces(traces: Traces) -> Sheet:
    """The signals overlaid, and below them a strip for each error, all in one set of axes."""
    x, strips = np.arange(traces.clean.size), len(traces.estimates)
    sheet, axes = _axes(0.42 * (_SIGNAL_STRIPS + strips))
    both = np.append(traces.clean, traces.noisy)
    low, span = float(both.min()), float(np.ptp(both)) or 1.0
    noise = traces.noisy - traces.clean
    reach = np.abs(noise).max() or span

    def signal(y: FloatArray) -> FloatArray:
        return np.interp(y, (low - span / 20, low + 1.05 * span), (0.05, _SIGNAL_STRIPS))

    axes.plot(x, signal(traces.noisy), color=_FAINT, linewidth=0.6)
    axes.plot(x, signal(traces.clean), color=style.GRAY, linewidth=2)
    for row, series in enumerate(traces.estimates):
        colour, middle = style.colour(series.style), -row - 0.62
        axes.plot(x, signal(series.y), color=colour, linewidth=0.7)
        for error, ink in ((noise, _FAINT), (series.y - traces.clean, colour)):
            axes.plot(x, middle + 0.34 * (error / reach).clip(-1, 1), color=ink, linewidth=0.7)
        axes.text(0, -row - 0.25, f" error of {_shorten(series.label, _CHARACTERS - 16)}", size=7.5)
    marks = np.array(MaxNLocator(4).tick_values(low, low + span))
    marks = marks[(low <= marks) & (marks <= low + span)]
    axes.set_yticks(signal(marks), [compact(mark) for mark in marks])
    axes.set(xlim=(0, max(x.size - 1, 1)), ylim=(-strips - 0.05, _SIGNAL_STRIPS), xlabel="sample")
    _tick(axes.xaxis, axes.get_xlim(), log=False)
    return sheet


def _crops(crops: Crops) -> Sheet:
    """Tiles are pasted straight onto the sheet, enlarged by a whole factor."""
    tiles = crops.tiles
    zoom = math.ceil(256 / max(tiles[0].image.shape[:2]))
    height, width = (zoom * size for size in tiles[0].image.shape[:2])
    rows, columns = math.ceil(len(tiles) / crops.columns), crops.columns
    gap, caption = 8, 50
    across, down = max(width, 256) + gap, 2 * height + gap + caption
    sheet = Sheet(figsize=(columns * across / _DPI, rows * down / _DPI), dpi=_DPI)
    mosaic = np.full((rows * down, columns * across, 3), 255, np.uint8)
    for index, tile in enumerate(tiles):
        row, column = divmod(index, columns)
        top, left = row * down + caption, column * across + (across - width) // 2
        for offset, image in ((0, tile.image), (height + gap // 2, tile.residual)):
            pixels = np.rint(255 * np.atleast_3d(image)).astype(np.uint8)
            area = mosaic[top + offset : top + offset + height, left : left + width]
            area[:] = pixels.repeat(zoom, axis=0).repeat(zoom, axis=1)
        where = (column + 0.5) / columns, 1 - (top - 12) / len(mosaic)
        sheet.text(*where, _shorten(tile.label, 22), ha="center", size=7.5)
    axes = sheet.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    axes.imshow(mosaic, interpolation="none", aspect="auto")
    return sheet


def _shorten(text: str, most: int) -> str:
    """Cut from the middle, since the end of a name holds swept values and the oracle mark."""
    text = plain(text)
    return text if len(text) <= most else f"{text[: most // 2 - 1]}…{text[-(most // 2) :]}"
