"""Bringing the run folders of earlier releases up to today's format.

Version 1 had one noise with no name, did not record what denoisers were told, and spoke of tuning
that ended on a bound only in the rows' messages. Up to version 2, every score was measured.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from denoisebench.api.columns import MEASURED, REAL_NOISE
from denoisebench.results.manifest import FORMAT_VERSION, BoundRecord, Manifest
from denoisebench.results.row import Row

if TYPE_CHECKING:
    import pandas as pd

_NOISE_METRIC = "noise-metric"
"""For a metric that was labelled `noise`, which is now a column."""


def with_named_noise(stored: dict[str, Any]) -> dict[str, Any]:
    """The contents of any manifest, in a form that `Manifest` takes."""
    if stored["format_version"] > 1:
        return stored
    noise = stored["noise"]
    fields = [(each, "name") for each in stored["metrics"]]
    fields += [(each, "metric") for each in stored["expect"]]
    for record, field in fields:
        record[field] = _NOISE_METRIC if record[field] == "noise" else record[field]
    return stored | {"noises": [noise | {"name": noise["use"]}] if noise else []}


def with_every_column(texts: "pd.DataFrame", manifest: Manifest) -> "pd.DataFrame":
    """Fill in what earlier versions lack. `report` rewrites a manifest, but never the results."""
    if "risk_estimate" not in texts and not any(each.estimated for each in manifest.sources):
        texts = texts.assign(scored_by=MEASURED, risk_estimate="")
    if "told_sigma" in texts or len(manifest.noises) > 1:
        return texts
    added = manifest.noises[0].name if manifest.noises else REAL_NOISE
    real = {
        quote + each.label for each in manifest.sources if each.real_noise for quote in ("", "'")
    }
    noise = [REAL_NOISE if source in real else added for source in texts["source"]]
    return texts.rename(columns={"noise": _NOISE_METRIC}).assign(
        noise=noise, told_noise="", told_sigma=""
    )


def with_bounds(manifest: Manifest, rows: Sequence[Row]) -> Manifest:
    """Any manifest, at today's version."""
    if manifest.format_version > 1:
        return manifest.model_copy(update={"format_version": FORMAT_VERSION})
    bounds = {
        BoundRecord(row.method, row.source, row.noise, row.level, name)
        for row in rows
        for name in re.findall(r"the best (\S+) is the \w+ bound of its range", row.message)
    }
    return manifest.model_copy(update={"format_version": FORMAT_VERSION, "bounds": sorted(bounds)})


def with_noise_and_box(entry: list[Any], rows: Sequence[Row]) -> list[Any]:
    """An entry of any index of previews: its source, item, level, methods, noise and box."""
    if len(entry) == 4:
        entry = [*entry, min(row.noise for row in rows if row.source == entry[0])]
    return entry if len(entry) == 6 else [*entry, None]
