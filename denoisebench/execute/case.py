"""A case, as the runner follows it from its parameters to its row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from denoisebench.api.arrays import FloatArray
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Coordinates
from denoisebench.execute.job import Job
from denoisebench.suite.contents import Spot


class Choice(NamedTuple):
    """The parameters that some cases of a job run with."""

    text: str
    """Those that the suite or tuning set, as JSON."""
    tuned: Mapping[str, Any] = {}
    key: str | None = ""
    bounds: Mapping[str, str] = {}
    """The parameters whose best value is the `lower` or the `upper` end of their range."""
    note: str = ""
    failure: Result | None = None
    """How the cases end without running, if nothing could be chosen."""


@dataclass(slots=True)
class Case:
    """One method on one sample: a row of the results, on its way there."""

    row: int
    job: Job
    at: Coordinates
    choice: Choice
    sample_key: str = ""
    """Covers its item and the draw of the noise."""
    key: str | None = None
    metric_keys: Mapping[str, str | None] = field(default_factory=dict)
    reused: bool = False
    whole: FloatArray | None = None
    """Its image at a size for a figure, if the report shows it."""

    @property
    def spot(self) -> Spot:
        return Spot(self.at.source, self.at.noise, self.at.item, self.at.level)
