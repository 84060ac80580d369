"""What the denoisers show of themselves."""

import numpy as np

from denoisebench.report.document import Axis, Cell, Chart, Figure, Series, Table
from denoisebench.report.sections import wording
from denoisebench.report.sections.charts import MOST_SERIES
from denoisebench.results.manifest import ExhibitRecord, Manifest

_MOST_ROWS = 40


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
