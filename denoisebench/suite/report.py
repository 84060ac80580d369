"""A suite's `report:` section: the tables, figures and names that a paper needs."""

from collections import Counter
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from denoisebench.suite.crop import Crop
from denoisebench.suite.fields import BaseSection, Levels, Number, Text, Texts, as_list

Dimension = Literal["source", "item", "level", "denoiser"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
PlotKind = Literal["level", "difference", "gap", "time", "sweep", "sweep-difference", "sweep-gap"]
FLOATS = ("tables", "figures", "plots")
"""The keys that list what a paper gets."""
_MOST_FLOATS = 50
"""Under each of those."""


def _dimensions(value: Any) -> Any:
    for name in (names := as_list(value)):
        if name not in DIMENSIONS:
            raise ValueError(
                f"expected any of {', '.join(DIMENSIONS)}, not {name!r}; "
                "to choose what is shown, list it under `denoisers`, `sources`, `items` or `levels`"
            )
    return names


_Dimensions = Annotated[
    list[Dimension],
    BeforeValidator(_dimensions, json_schema_input_type=list[Dimension] | Dimension),
]


class _Float(BaseSection):
    """What tables, figures and plots have in common."""

    caption: str = ""
    """Plain text. By default, it says what is shown."""
    label: Annotated[str, Field(pattern=r"^[A-Za-z0-9:._-]+$", max_length=100)] | None = None
    """For LaTeX's `\\ref`, as in `tab:colour`. Its files are named after it."""


class _FloatWithScores(_Float):
    """One in which scores are written out."""

    denoisers: Texts = []
    """Which to show, in order. A table also takes the names of quoted ones. By default, all."""
    metrics: Texts = []
    """Whose scores to show. By default all in a table, and the first in a figure."""
    digits: dict[str, Annotated[int, Field(ge=0, le=10)]] = {}
    """The decimals of each metric."""


class TableSection(_FloatWithScores):
    """A table of scores."""

    rows: Annotated[_Dimensions, Field(min_length=1)] | None = None
    """What changes from row to row, outermost first. By default, the denoiser."""
    columns: _Dimensions = []
    """The same for columns. Scores are averaged over the items, unless either names `item`."""
    sources: Texts = []
    """Which to show, in order; by default, all. So too for `noises`, `items` and `levels`."""
    noises: Texts = []
    items: Texts = []
    levels: Levels | None = None
    intervals: bool = False
    """Give each average its 95% interval."""
    time: bool = False
    """Add a column of the median time for a case."""
    facts: dict[Text, dict[Text, Text]] = {}
    """Further columns: under each heading, a text for each denoiser."""
    expected: Text | None = None
    """Below each row, give its `expect` values in a row of this name, such as `published`."""

    @property
    def row_dimensions(self) -> list[Dimension]:
        return self.rows or ["level" if "denoiser" in self.columns else "denoiser"]

    @property
    def is_by_item(self) -> bool:
        return "item" in (*self.row_dimensions, *self.columns)

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        for name, count in Counter([*self.row_dimensions, *self.columns]).items():
            if count > 1:
                raise ValueError(f"{name!r} is given twice among `rows` and `columns`")
        if (self.time or self.facts) and "denoiser" not in self.row_dimensions:
            raise ValueError("`time` and `facts` are columns, so `rows` must name `denoiser`")
        if self.items and not self.is_by_item:
            raise ValueError("an average is over all items, so `items` needs `item` in the layout")
        if self.intervals and self.is_by_item:
            raise ValueError("the scores of single items have no `intervals`")
        return self


class FigureSection(_FloatWithScores):
    """A visual comparison: one item as a whole, beside each denoiser's crop and score."""

    source: Text | None = None
    """By default the first, as for `noise` and `item`."""
    noise: Text | None = None
    item: Text | None = None
    level: Number | None = None
    """By default, the middle one."""
    crop: Crop | None = None
    """By default, the square in which there is the most to see."""
    residuals: bool = False
    """Show each crop's difference from the clean one below it."""


class PlotSection(_Float):
    """A plot of the first metric."""

    kind: PlotKind
    """As the names of the files in `figures/` begin."""
    source: Text | None = None
    """By default the first, as for `noise`."""
    noise: Text | None = None
    parameter: Text | None = None
    """For a sweep, what is swept; by default, the first."""
    level: Number | None = None
    """For `time` or a sweep; by default, the middle one."""

    @property
    def is_of_sweep(self) -> bool:
        return self.kind.startswith("sweep")

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.parameter and not self.is_of_sweep:
            raise ValueError(f"a `{self.kind}` plot is not of a sweep, so it takes no `parameter`")
        if self.level is not None and not (self.is_of_sweep or self.kind == "time"):
            raise ValueError(f"a `{self.kind}` plot shows every level, so it takes no `level`")
        return self


class ReportSection(BaseSection):
    """What the report shows first, and hands to a paper."""

    names: dict[Text, Text] = {}
    """How to write any denoiser, source, noise, item or metric, or a table's heading."""
    reference: Text | None = None
    """The denoiser that plots of differences measure from; by default, the best."""
    tables: Annotated[list[TableSection], BeforeValidator(as_list)] = Field(
        default=[], max_length=_MOST_FLOATS
    )
    figures: Annotated[list[FigureSection], BeforeValidator(as_list)] = Field(
        default=[], max_length=_MOST_FLOATS
    )
    plots: Annotated[list[PlotSection], BeforeValidator(as_list)] = Field(
        default=[], max_length=_MOST_FLOATS
    )

    @model_validator(mode="after")
    def _check_labels(self) -> Self:
        labels = (each.label for key in FLOATS for each in getattr(self, key))
        for label, count in Counter(labels).items():
            if label and count > 1:
                raise ValueError(f"the label {label!r} is given twice")
        return self
