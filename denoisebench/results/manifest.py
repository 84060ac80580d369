"""`manifest.json`: everything about a run that is not a row of its results."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from denoisebench.api.traits import Direction, Layout
from denoisebench.suite.contents import Names
from denoisebench.suite.entry import TuningMode
from denoisebench.suite.report import ReportSection
from denoisebench.suite.schema import Expectation, LevelScale, ProtocolSection

FORMAT_VERSION = 3


class ItemRecord(BaseModel):
    """A clean item. Unlike its hash, its checksum survives another machine's rounding."""

    shape: tuple[int, ...]
    sha256: str
    checksum: float


class EntryRecord(BaseModel):
    """What is recorded of every entry of a suite."""

    name: str
    """Its label, followed by the swept values if there are any."""
    use: str
    params: dict[str, Any]
    swept: dict[str, Any] = {}
    """Those of its parameters that a sweep set."""
    display: str = Field(default="", exclude=True)
    """The name that the suite's `report` gives it, if any."""

    @property
    def names(self) -> Names:
        return Names(self.name, self.sweep_label)

    @property
    def sweep_label(self) -> str:
        """Its name without the swept values, which all points of a sweep share."""
        first = next(iter(self.swept), None)
        return self.name if first is None else self.name.rpartition(f" ({first}=")[0]


class SourceRecord(EntryRecord):
    """A source. With `real_noise`, none was added to its items, and their level is 0."""

    label: str
    kinds: list[Layout]
    data_range: tuple[float, float] | None
    synthetic: bool
    real_noise: bool
    estimated: bool = False
    """It has no clean data, so its scores are estimates."""
    own_sigma: float = 0.0
    """The noise that its data plainly has, although it was given as clean."""
    items: dict[str, ItemRecord]
    notes: list[str]
    citation: str
    terms: str

    @model_validator(mode="before")
    @classmethod
    def _name_by_label(cls, fields: Any) -> Any:
        """A source's label has its swept values already."""
        return {"name": fields.get("label")} | fields if isinstance(fields, dict) else fields


class NoiseRecord(EntryRecord):
    """A noise that was added, or one point of its sweep. Its name is the `noise` column."""

    scale: LevelScale
    levels: list[int | float]
    blind: bool


class MethodRecord(EntryRecord):
    """One denoiser entry of the suite, or one point of its sweep. Its name is the `method`."""

    label: str
    tuning: TuningMode
    tuned_per_item: bool = False
    optimal: bool
    """It is the posterior mean, and so the optimum wherever it is told the whole truth."""
    timed: bool
    repeatable: bool = True
    citation: str


class MetricRecord(EntryRecord):
    """A metric. Its name is its column in the results."""

    better: Direction
    unit: str
    relative: bool = False
    """It sets the error against the noise's power."""
    estimated: bool = Field(default=False, exclude=True)
    """Set on a copy, for a source that has no clean data."""


class LeftOut(BaseModel):
    """An optional entry that could not be had. It has no rows in the results."""

    kind: Literal["source", "denoiser"]
    label: str
    reason: str


class ExhibitRecord(BaseModel):
    """What a denoiser showed of itself on one source."""

    method: str
    source: str
    title: str
    columns: dict[str, list[float] | list[str]]
    plot: Literal["linear", "loglog"] | None


class BoundRecord(NamedTuple):
    """A parameter whose tuned value lies on an end of its range."""

    method: str
    source: str
    noise: str
    level: float
    parameter: str


class ExcessRecord(NamedTuple):
    """A method's Monte Carlo error as a share of its MSE: the mean over its cases at one level."""

    method: str
    source: str
    noise: str
    level: float
    excess: float


class ToldRecord(NamedTuple):
    """What a method was told of the noise, in some of its cases on one source."""

    method: str
    source: str
    noise: str
    origin: str
    """`declared`, `assumed`, `estimated`, `scaled` and one of those, or `set` by the suite."""
    is_more_than_sigma: bool
    is_whole_truth: bool


class Manifest(BaseModel, ser_json_inf_nan="strings"):
    """How a run was made: its suite, data, versions and machine. The first metric ranks."""

    format_version: int = FORMAT_VERSION
    name: str
    description: str
    created: str
    """When the run finished, in ISO 8601 and UTC."""
    seconds: float
    seed: int
    repeats: int
    protocol: ProtocolSection
    sources: list[SourceRecord]
    noises: list[NoiseRecord]
    methods: list[MethodRecord]
    metrics: list[MetricRecord]
    expect: list[Expectation]
    report: ReportSection = ReportSection()
    left_out: list[LeftOut]
    notes: list[str]
    exhibits: list[ExhibitRecord]
    bounds: list[BoundRecord] = []
    told: list[ToldRecord] = []
    excesses: list[ExcessRecord] = []
    swept: list[str] = []
    """The columns of swept parameters, which follow the metrics."""
    timing: dict[str, list[str]] = {}
    """The threads, workers and machine that times were taken with, and the methods timed so."""
    cases: int | None = None
    """How many rows the results have. Earlier releases did not say."""
    reused: int
    """How many cases came from the cache."""
    suite: dict[str, Any]
    """The suite with its defaults filled in."""
    versions: dict[str, str]
    machine: dict[str, str | int]
    files: list[str] = []
    """What denoisebench wrote into the run folder, and so may replace."""

    @model_validator(mode="after")
    def _give_display_names(self) -> Self:
        names = self.report.names
        for record in (*self.sources, *self.noises, *self.methods, *self.metrics):
            name, label = record.name, record.sweep_label
            by_label = names[label] + name.removeprefix(label) if label in names else ""
            record.display = names.get(name, by_label)
        return self

    def source_named(self, name: str) -> SourceRecord:
        """The source that has this name in the results."""
        return next(source for source in self.sources if source.name == name)

    def noise_named(self, name: str) -> NoiseRecord | None:
        """The noise of that name; None for real noise."""
        return next((noise for noise in self.noises if noise.name == name), None)


def first_fault(error: ValidationError) -> str:
    """Where a stored file first breaks its format, and how."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place}: {fault['msg']}" if place else fault["msg"]
