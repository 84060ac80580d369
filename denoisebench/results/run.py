"""The `Run` that `denoisebench.run` returns, and that reports and the gate read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import BROKEN
from denoisebench.results.manifest import Manifest
from denoisebench.results.row import Row, columns_of, grouped
from denoisebench.suite.contents import REAL_NOISE_NAMES, Contents, ScenarioContents, Spot
from denoisebench.suite.crop import Crop

if TYPE_CHECKING:
    import pandas as pd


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
    """Where the crop of an image lies. A signal counts as one row."""
    whole: FloatArray | None = None
    """All of that image, reduced if it is large. It is the noisy one if there is no clean one."""

    @property
    def has_clean(self) -> bool:
        """If not, `clean` is all NaN."""
        return not np.isnan(self.clean).all()

    @property
    def brightest(self) -> float:
        """The greatest value that is known of the item itself."""
        part = self.clean if self.has_clean else self.noisy
        return float(max(each.max() for each in (part, self.whole) if each is not None))

    @property
    def spot(self) -> Spot:
        return Spot(self.source, self.noise, self.item, self.level)


@dataclass(frozen=True, eq=False)
class Run:
    """A finished run."""

    rows: Sequence[Row]
    """A named tuple for each case."""
    manifest: Manifest
    previews: Sequence[Preview] = ()
    tracebacks: Mapping[str, str] = field(default_factory=dict)
    """What each failure left behind, by the name of its file in the run folder."""
    folder: Path | None = None

    @cached_property
    def results(self) -> "pd.DataFrame":
        """A copy of the rows as a data frame, with the columns of `results.csv`."""
        import pandas as pd  # It takes longer to import than a report does to write.

        return pd.DataFrame(columns_of(self.rows, self.manifest))

    @cached_property
    def broken(self) -> list[Row]:
        """The cases that failed or timed out."""
        return [row for row in self.rows if row.status in BROKEN]

    @cached_property
    def contents(self) -> Contents:
        """All that a suite's `report` can name."""
        manifest, scenarios = self.manifest, []
        for (name, noise), rows in grouped(self.rows, "source", "noise").items():
            source, added = manifest.source_named(name), manifest.noise_named(noise)
            shapes = {item: record.shape for item, record in source.items.items()}
            noise_names = added.names if added else REAL_NOISE_NAMES
            levels = list(grouped(rows, "level"))
            scenarios.append(ScenarioContents(source.names, noise_names, shapes, levels))
        return Contents(
            scenarios,
            {name for each in manifest.methods for name in each.names},
            {each.denoiser for each in manifest.expect},
            [metric.name for metric in manifest.metrics],
            [(each.kind, each.label) for each in manifest.left_out],
        )

    def __repr__(self) -> str:
        counts = Counter(row.status for row in self.rows).most_common()
        return f"<Run {self.manifest.name!r}: {', '.join(f'{n} {word}' for word, n in counts)}>"
