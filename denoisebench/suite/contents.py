"""What a suite or a run holds, and checking a `report:` section against that."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from denoisebench.api.columns import REAL_NOISE
from denoisebench.api.errors import did_you_mean
from denoisebench.api.layouts import spatial_axes
from denoisebench.suite.fields import as_list
from denoisebench.suite.location import Location
from denoisebench.suite.report import DIMENSIONS, FLOATS, FigureSection, ReportSection

_KINDS = ("source", "noise", "item", "level", "denoiser", "metric")


class Names(NamedTuple):
    """What a suite may call an entry: its own name, or the label of its whole sweep."""

    name: str
    label: str


REAL_NOISE_NAMES = Names(REAL_NOISE, REAL_NOISE)


class ScenarioContents(NamedTuple):
    """A scenario's names, items and levels."""

    source: Names
    noise: Names
    shapes: Mapping[str, tuple[int, ...]]
    """By item."""
    levels: Sequence[float]


class Spot(NamedTuple):
    """The sample that a figure shows. It is of the first noise draw."""

    source: str
    noise: str
    item: str
    level: float


def locate(figure: FigureSection, scenarios: Sequence[ScenarioContents]) -> Spot | None:
    """The first sample that agrees with all that a figure names."""
    for source, noise, shapes, levels in scenarios:
        item = figure.item or next(iter(shapes))
        level = sorted(levels)[len(levels) // 2] if figure.level is None else figure.level
        is_named = figure.source in (None, *source) and figure.noise in (None, *noise)
        if is_named and item in shapes and level in levels:
            return Spot(source.name, noise.name, item, level)
    return None


class Contents(NamedTuple):
    """All that a `report:` section can name."""

    scenarios: Sequence[ScenarioContents]
    denoisers: Collection[str]
    quoted: Collection[str]
    metrics: Collection[str]
    left_out: Collection[tuple[str, str]]
    """The kind and label of each optional entry that could not be had."""

    def faults(self, report: ReportSection) -> Iterator[tuple[Location, str]]:
        """Each name that is unknown, and each figure that could not be drawn."""
        known, misnamed = self._known(), set()
        lacks_source = any(kind == "source" for kind, _ in self.left_out)
        for location, kind, name in _mentions(report):
            may_be_left_out = (lacks_source and kind in ("item", "level", "name")) or any(
                str(name).startswith(f"{label} (") for _, label in self.left_out
            )
            if name not in known[kind] and not may_be_left_out:
                misnamed.add(location[:2])
                advice = did_you_mean(str(name), map(str, known[kind]))
                noun = "denoiser" if kind == "row" else kind
                yield ("report", *location), f"the suite has no {noun} {name!r}; {advice}"
        for index, figure in enumerate(report.figures):
            if ("figures", index) in misnamed:
                continue
            if spot := locate(figure, self.scenarios):
                if fault := self._crop_fault(figure, spot):
                    yield ("report", "figures", index, "crop"), fault
            elif not lacks_source:
                yield ("report", "figures", index), "no case has this source, noise, item and level"
        for index, table in enumerate(report.tables):
            scenarios = [
                scenario
                for scenario in self.scenarios
                if _any_of(table.sources, scenario.source) and _any_of(table.noises, scenario.noise)
                if _any_of(table.items, scenario.shapes) and _any_of(table.levels, scenario.levels)
            ]
            if not (scenarios or lacks_source or ("tables", index) in misnamed):
                yield (
                    ("report", "tables", index),
                    "no case has these sources, noises, items and levels",
                )

    def _known(self) -> dict[str, set[Any]]:
        known: dict[str, set[Any]] = {
            "source": {name for scenario in self.scenarios for name in scenario.source},
            "noise": {name for scenario in self.scenarios for name in scenario.noise},
            "item": {name for scenario in self.scenarios for name in scenario.shapes},
            "denoiser": set(self.denoisers),
            "metric": set(self.metrics),
        }
        for kind, label in self.left_out:
            known[kind].add(label)
        known["row"] = known["denoiser"] | set(self.quoted)
        known["name"] = {*DIMENSIONS, "time", "average"}.union(*known.values())
        return known | {"level": {level for each in self.scenarios for level in each.levels}}

    def _crop_fault(self, figure: FigureSection, spot: Spot) -> str | None:
        if (crop := figure.crop) is None:
            return None
        shape = next(
            scenario.shapes[spot.item]
            for scenario in self.scenarios
            if scenario.source.name == spot.source
        )
        if len(spatial_axes(shape)) != 2:
            return f"{spot.item} is not an image, so it takes no crop"
        if crop.top + crop.height > shape[0] or crop.left + crop.width > shape[1]:
            return f"the crop passes the edge of {spot.item}, {shape[1]} wide and {shape[0]} high"
        return None


def _any_of(wanted: Sequence[Any] | None, present: Collection[Any]) -> bool:
    return not wanted or any(each in present for each in wanted)


def _mentions(report: ReportSection) -> Iterator[tuple[Location, str, Any]]:
    """Each name with its place and its kind. A `row` is a denoiser, or one that is quoted."""
    yield from ((("names", name), "name", name) for name in report.names)
    if report.reference:
        yield ("reference",), "denoiser", report.reference
    for key in FLOATS:
        for index, section in enumerate(getattr(report, key)):
            given = dict(section)
            for kind in _KINDS:
                for field in (kind, f"{kind}s"):
                    names = [] if given.get(field) is None else as_list(given[field])
                    wider = "row" if (key, kind) == ("tables", "denoiser") else kind
                    yield from (((key, index, field), wider, name) for name in names)
            for name in given.get("digits", ()):
                yield (key, index, "digits"), "metric", name
            for heading, texts in given.get("facts", {}).items():
                yield from (((key, index, "facts", heading), "row", name) for name in texts)
