"""Loading a suite, and refusing a bad one with every problem that it has."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from denoisebench.api.columns import COLUMNS, REAL_NOISE
from denoisebench.api.errors import MissingModule, Unavailable, did_you_mean
from denoisebench.api.kinds import Kind
from denoisebench.api.text import as_text
from denoisebench.processes.hosts import SHARED, Hosts
from denoisebench.suite.contents import Contents
from denoisebench.suite.entry import Entry
from denoisebench.suite.fields import BaseSection
from denoisebench.suite.importing import Importer
from denoisebench.suite.location import Location
from denoisebench.suite.per_level import check_levels
from denoisebench.suite.problems import Problems
from denoisebench.suite.reading import RawSuite, SuiteLike, raw_suite
from denoisebench.suite.report import ReportSection
from denoisebench.suite.request import Request
from denoisebench.suite.schema import (
    DenoiserSection,
    EntrySection,
    NoiseSection,
    SourceSection,
    SuiteFile,
)

_Section = TypeVar("_Section", bound=BaseModel)


class Noise(NamedTuple):
    """One of a suite's noises, or one point of its sweep, and the section with its levels."""

    entry: Entry
    section: NoiseSection


@dataclass(frozen=True)
class Suite:
    """A comparison whose components have all been found, and their parameters checked."""

    name: str
    folder: Path
    """What its paths are relative to."""
    raw: RawSuite
    settings: SuiteFile
    sources: list[Entry]
    noises: list[Noise]
    denoisers: list[Entry]
    metrics: list[Entry]
    left_out: list[tuple[Kind, str, str]]
    """The kind and label of each optional entry that cannot be imported, and the reason."""


def load_suite(
    suite: SuiteLike | RawSuite, hosts: Hosts | None = None, *, denoisers: bool = True
) -> Suite:
    """Load a suite from a file, a shipped suite's name, or a mapping.

    With `hosts`, plugins other than the built-ins are imported there, and never in this process.
    """
    raw = suite if isinstance(suite, RawSuite) else raw_suite(suite)
    name, folder = (raw.file.stem, raw.file.parent.resolve()) if raw.file else ("suite", Path.cwd())
    problems = Problems()
    try:
        settings = SuiteFile.model_validate(raw.data)
    except ValidationError as error:
        problems.add_invalid(error)

    sections: dict[Kind, list[tuple[Any, Location]]] = {
        "source": _well_formed(raw, "sources", SourceSection),
        "metric": _well_formed(raw, "metrics", EntrySection),
        "denoiser": _well_formed(raw, "denoisers", DenoiserSection) if denoisers else [],
        "noise": _well_formed(raw, "noise", NoiseSection),
    }
    importer, left_out = Importer(folder, hosts), []
    importer.expect((kind, Request.of(each)) for kind in sections for each, _ in sections[kind])

    def resolved(kind: Kind, section: EntrySection, at: Location) -> list[Entry]:
        with problems.at((*at, "use")):
            try:
                found, own = importer.resolve(kind, Request.of(section), at)
                problems.found += own.found
                return found
            except (Unavailable, MissingModule) as error:
                if not getattr(section, "optional", False):
                    raise
                left_out.append((kind, section.shown, str(error)))
        return []

    def entries(kind: Kind) -> list[Entry]:
        """Resolved one by one, so that a fault in one does not hide those in the others."""
        found = [entry for each, at in sections[kind] for entry in resolved(kind, each, at)]
        _check_distinct(found, problems)
        return found

    sources, metrics, methods = entries("source"), entries("metric"), entries("denoiser")
    noises = [
        Noise(entry, each)
        for each, at in sections["noise"]
        for entry in resolved("noise", each, at)
    ]
    _check_distinct([noise.entry for noise in noises], problems)
    labels = {entry.label for entry in sources} | {label for _, label, _ in left_out}
    for noise in noises:
        for label in set(noise.section.sources) - labels:
            message = f"the suite has no source {label!r}; {did_you_mean(label, labels)}"
            problems.add((*noise.entry.location, "sources"), message)
        if noise.entry.name == REAL_NOISE:
            problems.add(noise.entry.location, f"{REAL_NOISE!r} stands for noise that is not added")
    if hosts is not None:
        hosts.dismiss(SHARED)
    names = [metric.name for metric in metrics]
    for entry in metrics:
        if entry.name in COLUMNS:
            problems.add(entry.location, f"{entry.name!r} is a column of the results already")
    levels = {level for noise in noises for level in noise.section.levels}
    for entry in methods:
        check_levels(entry, levels or {0.0}, problems)
        if entry.tuning and (metric := entry.tuning.metric) and metric not in names:
            message = f"{metric!r} is not among the suite's metrics; {did_you_mean(metric, names)}"
            problems.add((*entry.location, "tune", "metric"), message)
    problems.raise_any(raw)
    name = settings.name or as_text(name)
    return Suite(name, folder, raw, settings, sources, noises, methods, metrics, left_out)


def load_report(suite: str, contents: Contents) -> ReportSection:
    """A suite's `report` section alone, checked against what a run holds. Nothing is imported."""
    raw, problems = raw_suite(suite), Problems()
    try:
        report = _ReportFile.model_validate(raw.data).report
        problems.found += contents.faults(report)
    except ValidationError as error:
        problems.add_invalid(error)
    problems.raise_any(raw)
    return report


class _ReportFile(BaseSection, extra="ignore"):
    report: ReportSection


def _well_formed(raw: RawSuite, key: str, shape: type[_Section]) -> list[tuple[_Section, Location]]:
    """The entries under `key` that have the right shape, once unknown keys are set aside."""
    sections = raw.data if isinstance(raw.data, dict) else {}
    found: Any = next((value for name, value in sections.items() if str(name).lower() == key), [])
    is_list, kept = isinstance(found, list | tuple), []
    for index, entry in enumerate(found if is_list else [found]):
        with suppress(ValidationError):
            section = shape.model_validate(entry, extra="ignore")
            kept.append((section, (key, index) if is_list else (key,)))
    return kept


def _check_distinct(entries: Sequence[Entry], problems: Problems) -> None:
    seen = set()
    for entry in entries:
        if entry.name in seen:
            problems.add(
                entry.location, f"{entry.name!r} appears twice; give each a distinct `label`"
            )
        seen.add(entry.name)
