"""What the denoisers did to one item: crops of an image, or traces of a signal."""

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.layouts import spatial_axes
from denoisebench.report.document import Crops, Figure, Overview, Series, Tile, Traces
from denoisebench.report.sections import wording
from denoisebench.report.sections.charts import MOST_SERIES
from denoisebench.report.sections.selection import picked
from denoisebench.results.manifest import MetricRecord
from denoisebench.results.run import Preview, Run
from denoisebench.suite.report import FigureSection

UNASKED = FigureSection(residuals=True)
"""How an item is shown that the suite did not choose."""
_DIM = 0.1
"""The share of its range that an image must pass, which 12 bits in a 16-bit file never do."""


def comparison_figure(run: Run, preview: Preview, section: FigureSection) -> Figure:
    """The preview as the section asks. Any crop must lie within it."""
    manifest = run.manifest
    item = manifest.report.names.get(preview.item, preview.item)
    shape = manifest.source_named(preview.source).items[preview.item].shape
    scenario = wording.scenario_name(manifest, preview.source, preview.noise)
    part = "four slices" if len(spatial_axes(shape)) == 3 else "part"
    where = wording.level_name(manifest, preview.noise, preview.level)
    caption, remarks = f"{scenario}: {part} of {item} at {where}.", ""

    present = [(m.names, i) for i, m in enumerate(manifest.methods) if m.name in preview.estimates]
    methods = picked(section.denoisers, present)
    if not section.denoisers and len(methods) > MOST_SERIES:
        methods = methods[:MOST_SERIES]
        remarks = f" Only the first {MOST_SERIES} denoisers are shown."
    content: Crops | Traces
    if preview.noisy.ndim == 1:
        content, more = _traces(run, preview, methods)
    else:
        content, more = _crops(run, preview, section, methods)
    caption = wording.sentence(section.caption or caption)
    kind = "preview" if section is UNASKED else f"comparison {item}"
    name = section.label or f"{kind} {scenario}"
    return Figure(name.removeprefix("fig:"), caption, content, section.label or "", more + remarks)


def holds_crop(preview: Preview, section: FigureSection) -> bool:
    """Whether the run kept the part of the image that a section asks for."""
    return (
        section.crop is None
        or preview.box is None
        or preview.box.around(section.crop) == preview.box
    )


def is_dim(run: Run, preview: Preview) -> bool:
    """Whether it is of an image that lies in the darkest part of its range."""
    black, white = run.manifest.source_named(preview.source).data_range or (0.0, 1.0)
    return preview.noisy.ndim > 1 and 0 < preview.brightest - black < _DIM * (white - black)


def _traces(run: Run, preview: Preview, methods: list[int]) -> tuple[Traces, str]:
    start, records = preview.box.left if preview.box else 0, run.manifest.methods
    x = start + np.arange(preview.noisy.size, dtype=float)
    series = [
        Series(wording.method_name(records[i]), x, preview.estimates[records[i].name], style=i)
        for i in methods
    ]
    if not preview.has_clean:
        return Traces(None, preview.noisy, series, start), (
            " The estimates are drawn over the noisy signal (gray). Below is what each one removed."
        )
    return Traces(preview.clean, preview.noisy, series, start), (
        " The estimates are drawn over the clean signal (dark gray) and the noisy one (light"
        " gray). Below is each one's error, over the noise and on its scale."
    )


def _crops(
    run: Run, preview: Preview, section: FigureSection, methods: list[int]
) -> tuple[Crops, str]:
    manifest, source = run.manifest, run.manifest.source_named(preview.source)
    black, white = source.data_range or (0.0, 1.0)
    remarks = ""
    if is_dim(run, preview):
        white, remarks = preview.brightest, " The pictures are brightened."
    box, window = section.crop or preview.box, np.s_[:, :]
    if box and preview.box:
        window = box.window(within=preview.box)
    base = preview.clean if preview.has_clean else preview.noisy
    others = [preview.noisy] if preview.has_clean else list(preview.estimates.values())
    reach = 2 * max(float(np.sqrt(np.mean((each - base) ** 2))) for each in others) or white - black

    def displayed(image: FloatArray) -> FloatArray:
        return ((image - black) / (white - black)).clip(0, 1)

    def tile(label: str, image: FloatArray, score: str = "") -> Tile:
        residual = (0.5 + (image - base) / (2 * reach)).clip(0, 1)[window]
        return Tile(label, score, displayed(image)[window], residual if section.residuals else None)

    metrics = picked(section.metrics, [([m.name], m) for m in manifest.metrics])
    metrics = metrics if section.metrics else metrics[:1]
    tiles = [tile("clean", preview.clean)] if preview.has_clean else []
    tiles.append(tile("noisy", preview.noisy))
    scores = _scores(run, preview, metrics, section)
    for method in (manifest.methods[index] for index in methods):
        score = scores.get(method.name, "")
        tiles.append(tile(wording.method_name(method), preview.estimates[method.name], score))

    overview = None
    if preview.whole is not None and box:
        height, width = source.items[preview.item].shape[:2]
        shares = box.left / width, box.top / height, box.width / width, box.height / height
        label = manifest.report.names.get(preview.item, preview.item)
        overview = Overview(label, displayed(preview.whole), shares)
    if any(each.score for each in tiles):
        titles = " / ".join(map(wording.metric_title, metrics))
        titles = f"estimated {titles}" if source.estimated else titles
        remarks += f" Below each crop is the {titles} of the whole item."
    if section.residuals and preview.has_clean:
        remarks += " The gray tiles are differences from the clean crop, from −2σ (black) to 2σ."
    elif section.residuals:
        remarks += " The gray tiles are differences from the noisy crop, all on one scale."
    return Crops(tiles, overview), remarks


def _scores(
    run: Run, preview: Preview, metrics: list[MetricRecord], section: FigureSection
) -> dict[str, str]:
    """By method, those of the very case that is shown."""
    spot = preview.spot
    scored = {
        row.method: [row.scores[metric.name] for metric in metrics]
        for row in run.rows
        if row.repeat == 0 and (row.source, row.noise, row.item, row.level) == spot
    }

    def written(value: float, metric: MetricRecord) -> str:
        number = wording.score(value, metric.unit, digits=section.digits.get(metric.name))
        return f"{number} {metric.unit}".strip()

    about = "" if preview.has_clean else wording.ABOUT
    return {
        method: about + " / ".join(map(written, values, metrics))
        for method, values in scored.items()
        if not np.isnan(values).all()
    }
