"""The shape of a suite. Field docstrings become the descriptions in its JSON Schema."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    PlainSerializer,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from denoisebench.api.text import name_of
from denoisebench.suite.fields import BaseSection, Levels, Number, Text, Texts, as_list
from denoisebench.suite.gate import Gate
from denoisebench.suite.report import ReportSection

LevelScale = Literal["sigma", "sigma255", "variance", "snr_db", "peak"]


def _name_or_callable(value: Any) -> Any:
    if callable(value) or (isinstance(value, str) and value.strip()):
        return value
    raise ValueError(f"expected a component's name, not {value!r}")


def _as_tuning(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("give held-out, oracle or a mapping, or leave it out")
    return {"mode": value.lower()} if isinstance(value, str) else value


_Use = Annotated[
    str | Callable[..., Any],
    PlainValidator(_name_or_callable),
    PlainSerializer(name_of),
    WithJsonSchema({"type": "string"}),
]
Choices = Annotated[list[Any], Field(min_length=1)]


class EntrySection(BaseSection):
    """A component and its parameters."""

    use: _Use
    """A registered name, an import path (`package:name`) or a file (`mine.py:name`)."""
    params: dict[str, Any] = Field(default={}, alias="with")
    """Values for the component's parameters."""
    label: Text | None = None
    """Its name in results and reports; by default, the text of `use`."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"use": value} if isinstance(value, str) or callable(value) else value

    @property
    def shown(self) -> str:
        return self.label or name_of(self.use)


AnyEntry = Annotated[
    EntrySection, BeforeValidator(lambda value: value, json_schema_input_type=str | EntrySection)
]


class SourceSection(EntrySection):
    """A source of clean items."""

    sweep: dict[str, Choices] = {}
    """Run once for each combination of these parameter values."""
    optional: bool = False
    """If its data or package cannot be had, say so and go on."""


class TuningSection(BaseSection):
    """How to choose a denoiser's parameters for each source and noise level."""

    mode: Literal["held-out", "oracle"] = "held-out"
    """Choose on data that is never scored, or on the scored data itself."""
    per_item: bool = False
    """An oracle chooses for each item by itself."""
    ranges: dict[str, tuple[float, float]] = {}
    """`[low, high]` for each parameter to search on a log scale."""
    choices: dict[str, Choices] = {}
    """The values to try for each parameter."""
    data: AnyEntry | None = None
    """The source to tune on; by default, fresh draws or cross-validation folds."""
    defaults: bool = True
    """The denoiser's defaults are a candidate. A protocol may forbid those that adapt to items."""
    draws: int | None = Field(default=None, ge=1, le=100_000)
    """How many fresh items of a synthetic source to tune on; by default, up to 128."""
    metric: str | None = None
    """The metric to optimise; by default, the suite's first."""


class DenoiserSection(SourceSection):
    """A denoiser to score."""

    tune: Annotated[
        TuningSection | None,
        BeforeValidator(
            _as_tuning, json_schema_input_type=Literal["held-out", "oracle"] | TuningSection
        ),
    ] = None
    """`held-out`, `oracle`, or a mapping that sets ranges, data and metric."""
    train: AnyEntry | None = None
    """The source whose clean items the denoiser's `fit` learns from."""
    stabilise: bool = False
    """Run it inside a transform that makes the noise's variance independent of the signal."""
    per_level: dict[FiniteFloat, dict[str, Any]] = {}
    """For each noise level, parameter values that are added to those of `with` or replace them."""


class NoiseSection(EntrySection):
    """A noise to add. Give its levels in exactly one of the five ways."""

    use: _Use = "gaussian"
    """By default `gaussian` or, with `peak`, `poisson`."""
    sweep: dict[str, Choices] = {}
    """Run once for each combination of these parameter values."""
    sources: Texts = []
    """The labels of the sources that it is added to; by default, all."""
    sigma: Levels | None = None
    """Standard deviations, in the units of the data. Images run from 0 to 1."""
    sigma255: Levels | None = None
    """Standard deviations in gray levels, of which the data's range holds 255."""
    variance: Levels | None = None
    """Variances, in the squared units of the data."""
    snr_db: Levels | None = None
    """Ratios of each item's mean square to the noise variance, in dB."""
    peak: Levels | None = None
    """The numbers of photons that each item's greatest value stands for."""
    blind: bool = False
    """Give denoisers an estimate of the noise, made from the noisy item, and not the truth."""

    @model_validator(mode="before")
    @classmethod
    def _count_photons(cls, value: Any) -> Any:
        keys = {str(key).lower() for key in value} if isinstance(value, Mapping) else set()
        return {**value, "use": "poisson"} if "peak" in keys and "use" not in keys else value

    @property
    def scale(self) -> LevelScale:
        scales: tuple[LevelScale, ...] = get_args(LevelScale)
        return next(scale for scale in scales if getattr(self, scale) is not None)

    @property
    def levels(self) -> list[int | float]:
        return list(getattr(self, self.scale))

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if sum(getattr(self, scale) is not None for scale in get_args(LevelScale)) != 1:
            raise ValueError("give exactly one of sigma, sigma255, variance, snr_db and peak")
        if self.scale != "snr_db" and min(self.levels) < 0:
            raise ValueError(f"{self.scale} cannot be negative")
        if self.scale == "peak" and min(self.levels) == 0:
            raise ValueError("peak must be above 0")
        if self.scale == "snr_db" and max(map(abs, self.levels)) > 300:
            raise ValueError("snr_db must lie between -300 and 300")
        if len(set(self.levels)) < len(self.levels):
            raise ValueError(f"{self.scale} gives a level twice")
        return self


class ProtocolSection(BaseSection):
    """How images are scored. Estimates of 1-D signals are always scored as they are."""

    clip_noisy: bool = False
    """Clip the noisy image to the source's range."""
    clip_estimate: bool = True
    """Clip the estimate to the source's range."""
    round_8bit: bool = False
    """Round the estimate to 256 levels, as saving it would."""
    crop_border: int = Field(default=0, ge=0)
    """Leave this many pixels on each side out of the scores."""
    average: Literal["mean", "median"] = "mean"
    """How tables combine the per-item scores."""


class Expectation(BaseSection):
    """A published or theoretical value, set beside the average that the run measured."""

    denoiser: Text
    """A label (with its swept values, for a sweep). With `check: none`, any text."""
    source: Text | None = None
    """A source's label. It may be left out of a suite with one source."""
    noise: Text | None = None
    """A noise's label. It may be left out if the source gets only one."""
    item: Text | None = None
    """One item; by default, the average over the source."""
    metric: str | None = None
    """By default, the suite's first."""
    gap: bool = False
    """The value is the denoiser's gap to the optimum, as the report measures it."""
    level: Number | None = None
    """The level at which `value` holds; by default, every level."""
    value: Number | None = None
    values: dict[FiniteFloat, Number] | None = None
    """A value for each of several levels, in place of `level` and `value`."""
    tolerance: float = Field(default=0.0, ge=0)
    check: Literal["within", "at-least", "at-most", "none"] = "within"
    """How the measured value must compare. `none` shows the value for context only."""
    citation: str = ""

    @property
    def is_at_every_level(self) -> bool:
        return self.level is None and not self.values

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if (self.value is None) == (not self.values) or (self.values and self.level is not None):
            raise ValueError("give either `value`, with an optional `level`, or `values`")
        if self.gap and (self.item or self.metric):
            raise ValueError("a `gap` is over all items, by the report's own choice of metric")
        return self


def _entries(shape: Any) -> BeforeValidator:
    return BeforeValidator(as_list, json_schema_input_type=list[str | shape])


class SuiteFile(BaseSection):
    """A comparison of denoisers."""

    name: Text | None = None
    """By default, the file's name."""
    description: str = ""
    """A few sentences for the top of the report."""
    seed: int = 0
    repeats: int = Field(default=1, ge=1)
    """Noise draws for each item and level."""
    sources: Annotated[list[SourceSection], _entries(SourceSection)] = Field(min_length=1)
    noise: Annotated[
        list[NoiseSection],
        BeforeValidator(as_list, json_schema_input_type=NoiseSection | list[NoiseSection]),
    ] = []
    """One noise or a list of them. Required, unless every source comes with real noise."""
    denoisers: Annotated[list[DenoiserSection], _entries(DenoiserSection)] = Field(min_length=1)
    metrics: Annotated[list[EntrySection], _entries(EntrySection)] = Field(min_length=1)
    """The first one ranks and tunes."""
    protocol: ProtocolSection = ProtocolSection()
    tuning_budget: int = Field(default=24, ge=3, le=10_000)
    """How many settings tuning tries, the same for every denoiser."""
    expect: list[Expectation] = []
    report: ReportSection = ReportSection()
    """The tables, figures and names for a paper."""
    gate: Gate = Gate()
    """How far a score may fall below the baseline."""


def keys_at(location: tuple[int | str, ...]) -> list[str]:
    """The keys that the section at `location` takes."""
    shape: Any = SuiteFile
    for part in location:
        field = shape.model_fields.get(part)
        shape = (field and _section_in(field.annotation)) or shape
    return [field.alias or name for name, field in shape.model_fields.items()]


def _section_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_section_in, get_args(annotation))), None)
