"""What a suite or a run holds, and checking a `report:` section against that."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from denoisebench.api.errors import did_you_mean
from denoisebench.api.layouts import spatial_axes
from denoisebench.suite.fields import as_list
from denoisebench.suite.location import Location
from denoisebench.suite.report import DIMENSIONS, FLOATS, FigureSection, ReportSection

_KINDS = ("source", "noise", "item", "level", "denoiser", "metric")


class Grid(NamedTuple):
    """A scenario's items and levels. Its source and noise each have a name and a sweep's label."""

    source: Sequence[str]
    noise: Sequence[str]
    shapes: Mapping[str, tuple[int, ...]]
    """By item."""
    levels: Sequence[float]


class Spot(NamedTuple):
    """The sample that a figure shows. It is of the first noise draw."""

    source: str
    noise: str
    item: str
    level: float


def locate(figure: FigureSection, grids: Sequence[Grid]) -> Spot | None:
    """The first sample that agrees with all that a figure names."""
    for source, noise, shapes, levels in grids:
        item = figure.item or next(iter(shapes))
        level = sorted(levels)[len(levels) // 2] if figure.level is None else figure.level
        is_named = figure.source in (None, *source) and figure.noise in (None, *noise)
        if is_named and item in shapes and level in levels:
            return Spot(source[0], noise[0], item, level)
    return None


class Contents(NamedTuple):
    """All that a `report:` section can name."""

    grids: Sequence[Grid]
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
            if spot := locate(figure, self.grids):
                if fault := self._crop_fault(figure, spot):
                    yield ("report", "figures", index, "crop"), fault
            elif not lacks_source:
                yield ("report", "figures", index), "no case has this source, noise, item and level"
        for index, table in enumerate(report.tables):
            grids = [
                grid
                for grid in self.grids
                if _any_of(table.sources, grid.source) and _any_of(table.noises, grid.noise)
                if _any_of(table.items, grid.shapes) and _any_of(table.levels, grid.levels)
            ]
            if not (grids or lacks_source or ("tables", index) in misnamed):
                yield (
                    ("report", "tables", index),
                    "no case has these sources, noises, items and levels",
                )

    def _known(self) -> dict[str, set[Any]]:
        known: dict[str, set[Any]] = {
            "source": {name for grid in self.grids for name in grid.source},
            "noise": {name for grid in self.grids for name in grid.noise},
            "item": {name for grid in self.grids for name in grid.shapes},
            "denoiser": set(self.denoisers),
            "metric": set(self.metrics),
        }
        for kind, label in self.left_out:
            known[kind].add(label)
        known["row"] = known["denoiser"] | set(self.quoted)
        known["name"] = {*DIMENSIONS, "time", "average"}.union(*known.values())
        return known | {"level": {level for grid in self.grids for level in grid.levels}}

    def _crop_fault(self, figure: FigureSection, spot: Spot) -> str | None:
        if (crop := figure.crop) is None:
            return None
        shape = next(grid.shapes[spot.item] for grid in self.grids if grid.source[0] == spot.source)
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
