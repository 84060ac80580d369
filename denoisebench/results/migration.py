"""Bringing the run folders of earlier releases up to today's format."""

import re

import pandas as pd

from denoisebench.results.manifest import FORMAT_VERSION, BoundRecord, Manifest


def migrated(manifest: Manifest, results: pd.DataFrame) -> Manifest:
    """Version 1 told of tuning that ended on a bound only in the rows' messages."""
    if manifest.format_version > 1:
        return manifest
    rows = results[["method", "source", "level", "message"]].drop_duplicates()
    bounds = {
        BoundRecord(method, source, level, name)
        for method, source, level, message in rows.itertuples(index=False)
        for name in re.findall(r"the best (\S+) is the \w+ bound of its range", message)
    }
    return manifest.model_copy(update={"format_version": FORMAT_VERSION, "bounds": sorted(bounds)})
