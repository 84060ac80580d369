"""Joining runs that measured the same thing, as if they had been one."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar

import pandas as pd

from denoisebench.api.errors import Status
from denoisebench.results.integrity import CASE, in_run_order
from denoisebench.results.manifest import Manifest
from denoisebench.results.row import rows_of
from denoisebench.results.run import Preview, Run
from denoisebench.suite.report import FLOATS, ReportSection
from denoisebench.suite.schema import Expectation

_Record = TypeVar("_Record")


def merged(runs: Sequence[Run], name: str) -> Run:
    """All cases of runs with no `conflicts`. Where several have a case, one that is ok wins."""
    manifest = _manifest(runs, name)
    metrics = [metric.name for metric in manifest.metrics]
    rows = pd.concat([run.results for run in runs], keys=range(len(runs)), names=["run", "row"])
    rows = rows.sort_values("status", key=lambda status: status != Status.OK, kind="stable")
    # A run may have scored a case by a metric that another lacks.
    rows[metrics] = rows.groupby(CASE)[metrics].transform("first")
    rows = in_run_order(rows.drop_duplicates(CASE), manifest)
    tracebacks = {
        f"case-{number}.txt": text
        for number, (run, row) in enumerate(rows.index, 1)
        if (text := runs[run].tracebacks.get(f"case-{row + 1}.txt"))
    }
    manifest = manifest.model_copy(update={"cases": len(rows)})
    return Run(rows_of(rows, manifest), manifest, _previews(runs), tracebacks)


def _manifest(runs: Sequence[Run], name: str) -> Manifest:
    manifests = [run.manifest for run in runs]

    def every(field: str) -> list[Any]:
        return list(chain.from_iterable(getattr(each, field) for each in manifests))

    def named(field: str) -> dict[str, dict[str, Any]]:
        return {r.name: r.model_dump() for r in _distinct(every(field), lambda r: r.name)}

    sources, noises, methods = named("sources"), named("noises"), named("methods")
    notes = [f"Merged from {', '.join(run.folder.resolve().name for run in runs if run.folder)}."]
    for source in every("sources"):
        joint = sources[source.name]
        joint["items"] |= source.items
        joint["kinds"] = sorted({*joint["kinds"], *source.kinds})
        if source.params != joint["params"]:
            notes.append(
                f"The runs gave {source.name} different parameters; the first's are shown."
            )
    for noise in every("noises"):
        noises[noise.name]["levels"] = _distinct([*noises[noise.name]["levels"], *noise.levels])
    for method in every("methods"):
        methods[method.name]["repeatable"] &= method.repeatable
    timing: dict[str, list[str]] = {}
    versions: dict[str, list[str]] = {}
    for each in manifests:
        for conditions, names in each.timing.items():
            timing[conditions] = _distinct([*timing.get(conditions, []), *names])
        for library, version in each.versions.items():
            versions[library] = _distinct([*versions.get(library, []), version])
    unions = ("exhibits", "bounds", "told", "excesses", "swept")
    return Manifest.model_validate(
        dict(manifests[0])
        | {field: _distinct(every(field), repr) for field in unions}
        | {
            "name": name,
            "created": max(each.created for each in manifests),
            "seconds": sum(each.seconds for each in manifests),
            "reused": sum(each.reused for each in manifests),
            "repeats": max(each.repeats for each in manifests),
            "sources": list(sources.values()),
            "noises": list(noises.values()),
            "methods": list(methods.values()),
            "metrics": list(named("metrics").values()),
            "expect": _distinct((e for run in runs for e in _pinned(run, noises)), repr),
            "report": _report([each.report for each in manifests]),
            "left_out": [
                entry
                for entry in _distinct(every("left_out"), repr)
                if entry.label not in (sources if entry.kind == "source" else methods)
            ],
            "notes": _distinct([*notes, *every("notes")]),
            "timing": timing,
            "versions": {library: " and ".join(each) for library, each in versions.items()},
            "files": [],
        }
    )


def _pinned(run: Run, noises: dict[str, dict[str, Any]]) -> Iterator[Expectation]:
    """A run's expected values, with what they leave unsaid filled in, so that none can spread."""
    for entry in run.manifest.expect:
        scenarios = [
            scenario
            for scenario in run.contents.scenarios
            if entry.source in (None, scenario.source.name)
            and entry.noise in (None, scenario.noise.name)
        ]
        metric = {"metric": entry.metric or run.manifest.metrics[0].name}
        if not scenarios:  # Its source was left out.
            yield entry.model_copy(update=metric)
        for scenario in scenarios:
            place: dict[str, Any] = {"source": scenario.source.name, "noise": scenario.noise.name}
            levels = noises.get(scenario.noise.name, {}).get("levels", scenario.levels)
            if entry.is_at_every_level and len(levels) > len(scenario.levels):
                place |= {"value": None, "values": dict.fromkeys(scenario.levels, entry.value)}
            yield entry.model_copy(update=metric | place)


def _report(reports: Sequence[ReportSection]) -> ReportSection:
    joint: dict[str, Any] = {
        key: _distinct(
            chain.from_iterable(getattr(each, key) for each in reports),
            lambda section: section.label or repr(section),
        )
        for key in FLOATS
    }
    joint["names"] = {name: text for each in reversed(reports) for name, text in each.names.items()}
    joint["reference"] = next((each.reference for each in reports if each.reference), None)
    return reports[0].model_copy(update=joint)


def _previews(runs: Sequence[Run]) -> list[Preview]:
    joint: dict[object, Preview] = {}
    for preview in chain.from_iterable(run.previews for run in runs):
        first = joint.setdefault(preview.spot, preview)
        if first.box == preview.box and first.noisy.shape == preview.noisy.shape:
            joint[preview.spot] = replace(first, estimates=preview.estimates | first.estimates)
    return list(joint.values())


def _distinct(
    records: Iterable[_Record], key: Callable[[_Record], Hashable] = lambda record: record
) -> list[_Record]:
    """The first of each that has a key, in order."""
    firsts: dict[Hashable, _Record] = {}
    for record in records:
        firsts.setdefault(key(record), record)
    return list(firsts.values())
