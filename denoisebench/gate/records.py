"""The records that baselines and histories are made of."""

from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from denoisebench.api.traits import Direction

DIGITS = 6
"""Scores keep only a few, so that another machine's rounding stays out of diffs."""


class CaseKey(NamedTuple):
    """What identifies a case."""

    method: str
    source: str
    item: str
    level: float
    repeat: int
    noise: str = ""
    """Empty for real noise, and in a suite with only one."""


NoiseName = Annotated[str, Field(exclude_if=lambda name: not name)]


class Stored(BaseModel):
    """Part of a stored format. An infinite score is written as text, which keeps the JSON valid."""

    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_inf_nan="strings")


class StoredMetric(Stored):
    """A metric, as a baseline or a history holds it."""

    use: str
    params: dict[str, Any]
    better: Direction
    unit: str


class StoredMethod(Stored):
    """A denoiser, as a baseline holds it."""

    label: str
    use: str
    params: dict[str, Any]
    tuning: str


class StoredSource(Stored):
    """A source, as a baseline holds it."""

    use: str
    params: dict[str, Any]
    data_range: tuple[float, float] | None
    estimated: bool = Field(default=False, exclude_if=lambda estimated: not estimated)
    """It has no clean data, so its scores are estimates."""


class StoredItem(Stored):
    """Enough of a clean item to tell whether it has changed."""

    source: str
    item: str
    shape: tuple[int, ...]
    checksum: float
    sha256: str


class StoredDraw(Stored):
    """The noise that every method met on one item."""

    source: str
    noise: NoiseName = ""
    item: str
    level: float
    repeat: int
    sigma: float
    checksum: float

    @property
    def key(self) -> tuple[Any, ...]:
        """That of each case on it, less the method."""
        return self.source, self.item, self.level, self.repeat, self.noise


class StoredCase(Stored):
    """The scores of one case, less any that is empty."""

    method: str
    source: str
    noise: NoiseName = ""
    item: str
    level: float
    repeat: int
    scores: dict[str, float]
    seconds: float | None = None

    @property
    def key(self) -> CaseKey:
        return CaseKey(self.method, self.source, self.item, self.level, self.repeat, self.noise)
