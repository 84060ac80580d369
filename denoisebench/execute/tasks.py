"""What the runner sends to its workers. Each task is answered by one `Result`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from denoisebench.api.arrays import FloatArray
from denoisebench.evaluation.sample import Coordinates, Item
from denoisebench.suite.entry import Space

Window = tuple[slice, slice]
"""Some rows and columns of an image."""


class WorkerSettings(NamedTuple):
    """What holds for every worker of a run."""

    folder: Path
    timeout: float
    workers: int
    threads: int
    """How many each worker may use."""
    use_cache: bool
    offline: bool
    is_remote: bool = False
    scratch: Path | None = None
    """A folder that the workers of one machine share until the run ends; None in the foreground."""


class CaseTask(NamedTuple):
    """Draw one sample, denoise it, and score it with the job's metrics of these names."""

    item: Item
    at: Coordinates
    tuned: Mapping[str, Any]
    metrics: Sequence[str]
    estimate: FloatArray | None = None
    """From the cache, so that the denoiser need not run."""
    keep: bool = False
    """The cache has room for the estimate."""
    is_saved: bool = False
    """The run folder is to hold the estimate, however large it is."""
    is_shown: bool = False
    """The report shows this case, so a preview and the exhibits are wanted."""
    window: Window | None = None
    """The part of an image for the preview; by default, the worker chooses."""
    is_probe: bool = False
    """Other cases will be reused only if this one comes out as before, so a digest is wanted."""


class SearchTask(NamedTuple):
    """Find the best parameters for each group of samples."""

    items: Mapping[str, Item]
    grid: Sequence[Coordinates]
    groups: Sequence[Sequence[int]]
    """Each holds indices into `grid`."""
    space: Space
    widens: bool
    """The search may pass the ends of its ranges."""
    tries_defaults: bool
    budget: int
    metric: str
    earlier: Mapping[str, Any] | None = None
    """The details of this search from the cache. They stand if a few trials come out the same."""


Task = CaseTask | SearchTask
