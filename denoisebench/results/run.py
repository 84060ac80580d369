"""The `Run` that `denoisebench.run` returns, and that reports and the gate read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from denoisebench.api.arrays import FloatArray
from denoisebench.results.manifest import Manifest
from denoisebench.suite.contents import Contents, Grid, Spot
from denoisebench.suite.crop import Crop


@dataclass(frozen=True)
class Preview:
    """One stretch of a signal or crop of an image, as each method left it."""

    source: str
    item: str
    level: float
    clean: FloatArray
    noisy: FloatArray
    estimates: dict[str, FloatArray]
    noise: str
    box: Crop | None = None
    """Where the crop of an image lies."""
    whole: FloatArray | None = None
    """All of that image, reduced if it is large. It is the noisy one if there is no clean one."""

    @property
    def has_clean(self) -> bool:
        """If not, `clean` is all NaN."""
        return not np.isnan(self.clean).all()

    @property
    def spot(self) -> Spot:
        return Spot(self.source, self.noise, self.item, self.level)


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run."""

    results: pd.DataFrame
    """A row per case."""
    manifest: Manifest
    previews: Sequence[Preview] = ()
    tracebacks: Mapping[str, str] = field(default_factory=dict)
    """What each failure left behind, by the name of its file in the run folder."""
    folder: Path | None = None

    @property
    def contents(self) -> Contents:
        """All that a suite's `report` can name."""
        manifest, grids = self.manifest, []
        levels = self.results.groupby(["source", "noise"], sort=False)["level"].unique()
        for (name, noise), own in zip(levels.index, levels, strict=True):
            source, added = manifest.source_named(name), manifest.noise_named(noise)
            shapes = {item: record.shape for item, record in source.items.items()}
            grids.append(
                Grid(source.names, added.names if added else [noise], shapes, own.tolist())
            )
        return Contents(
            grids,
            {name for each in manifest.methods for name in each.names},
            {each.denoiser for each in manifest.expect},
            [metric.name for metric in manifest.metrics],
            [(each.kind, each.label) for each in manifest.left_out],
        )

    def __repr__(self) -> str:
        counts = self.results["status"].value_counts().items()
        return f"<Run {self.manifest.name!r}: {', '.join(f'{n} {word}' for word, n in counts)}>"
