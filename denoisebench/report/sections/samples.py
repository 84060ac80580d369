"""What the denoisers did to one item, and what they show of themselves."""

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.report.document import (
    Axis,
    Cell,
    Chart,
    Crops,
    Figure,
    Series,
    Table,
    Tile,
    Traces,
)
from denoisebench.report.sections import wording
from denoisebench.report.sections.charts import MOST_SERIES
from denoisebench.results.manifest import ExhibitRecord, Manifest
from denoisebench.results.run import Preview

_MOST_ROWS = 40


def preview_figure(manifest: Manifest, preview: Preview) -> Figure:
    """Traces of a signal or crops of an image, with their errors."""
    where = wording.level_name(manifest, preview.noise, preview.level)
    scenario = wording.scenario_name(manifest, preview.source, preview.noise)
    kinds = {source.label: source.kinds for source in manifest.sources}[preview.source]
    part = "four slices" if kinds == ["volume"] else "part"
    caption = f"{scenario}: {part} of {preview.item} at {where}."
    if len(preview.estimates) > MOST_SERIES:
        caption += f" Only the first {MOST_SERIES} denoisers are shown."
    estimates = [
        (index, wording.method_name(method), preview.estimates[method.name])
        for index, method in enumerate(manifest.methods)
        if method.name in preview.estimates
    ][:MOST_SERIES]
    name = f"preview {scenario}"

    if preview.clean.ndim == 1:
        x = np.arange(preview.clean.size, dtype=float)
        series = [Series(label, x, y, style=index) for index, label, y in estimates]
        caption += (
            " The estimates are drawn over the clean signal (dark gray) and the noisy one (light"
            " gray). Below is each one's error, over the noise and on its scale."
        )
        return Figure(name, caption, Traces(preview.clean, preview.noisy, series))

    ranges = {source.label: source.data_range for source in manifest.sources}
    black, white = ranges[preview.source] or (0.0, 1.0)
    reach = 2 * float(np.sqrt(np.mean((preview.noisy - preview.clean) ** 2))) or white - black

    def tile(label: str, image: FloatArray) -> Tile:
        residual = 0.5 + (image - preview.clean) / (2 * reach)
        return Tile(label, ((image - black) / (white - black)).clip(0, 1), residual.clip(0, 1))

    tiles = [tile("clean", preview.clean), tile("noisy", preview.noisy)]
    tiles += [tile(label, image) for _, label, image in estimates]
    caption += " Below each crop is its difference from the clean one, from −2σ (black) to 2σ."
    return Figure(name, caption, Crops(tiles))


def exhibit_block(manifest: Manifest, exhibit: ExhibitRecord) -> Figure | Table:
    """A denoiser's exhibit, as a plot if it asks for one and can be drawn."""
    title = f"{wording.denoiser_name(manifest, exhibit.method)} on {exhibit.source}: "
    title += exhibit.title
    columns = exhibit.columns
    numeric = not any(isinstance(value, str) for column in columns.values() for value in column)
    rows = list(zip(*columns.values(), strict=False))
    if exhibit.plot and numeric and len(columns) > 1:
        log = exhibit.plot == "loglog"
        values = np.array(rows, dtype=float)
        x, *others = np.where(np.isfinite(values) & ((values > 0) | (not log)), values, np.nan).T
        if np.isfinite(x + others).any():
            first, *names = columns
            series = [
                Series(name, x, y, style=index, kind="curve")
                for index, (name, y) in enumerate(zip(names, others, strict=True))
            ]
            y_axis = Axis(names[0] if len(names) == 1 else "", log)
            chart = Chart(Axis(first, log), y_axis, series[:MOST_SERIES])
            return Figure(f"exhibit {exhibit.method}", wording.sentence(title), chart)
    cells = [[Cell(wording.setting(value, digits=4)) for value in row] for row in rows[:_MOST_ROWS]]
    notes = [f"manifest.json has all {len(rows):,} rows."] if len(rows) > _MOST_ROWS else []
    return Table(title, list(columns), cells, notes)
