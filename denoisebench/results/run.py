"""The `Run` that `denoisebench.run` returns, and that reports and the gate read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from denoisebench.api.arrays import FloatArray
from denoisebench.results.manifest import Manifest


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

    def __repr__(self) -> str:
        counts = self.results["status"].value_counts().items()
        return f"<Run {self.manifest.name!r}: {', '.join(f'{n} {word}' for word, n in counts)}>"
