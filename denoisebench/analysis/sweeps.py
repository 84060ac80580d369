"""The scores of a run, lined up along each parameter that was swept."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from denoisebench.analysis.scores import Scores
from denoisebench.api.kinds import Kind
from denoisebench.results.manifest import EntryRecord, MethodRecord


class Line(NamedTuple):
    """One denoiser along a sweep."""

    methods: Sequence[int]
    """For each value, the index of its method. They differ if the parameter is the denoiser's."""
    is_constant: bool = False
    """It lacks the denoiser's parameter that is swept, and is there to compare with."""


@dataclass(frozen=True)
class Sweep:
    """One parameter's values, with every other swept parameter held at one of its own."""

    kind: Kind
    parameter: str
    values: Sequence[Any]
    scenarios: Sequence[Scores]
    """One for each value. They are all the same if the parameter is a denoiser's."""
    lines: Sequence[Line]


def sweeps(scenarios: Sequence[Scores]) -> Iterator[Sweep]:
    """Every sweep that has two or more values."""
    groups: dict[tuple[Kind, str, str, str, str], list[tuple[Any, Scores]]] = defaultdict(list)
    for scores in scenarios:
        source, noise = scores.source, scores.manifest.noise_named(scores.noise)
        levels = str(scores.levels)  # In a merged run, they may differ along a sweep.
        for name, value in source.swept.items():
            along_source = groups["source", name, _others(source, name), scores.noise, levels]
            along_source.append((value, scores))
        if noise is not None:
            for name, value in noise.swept.items():
                along_noise = groups["noise", name, _others(noise, name), source.name, levels]
                along_noise.append((value, scores))
    for (kind, name, *_), points in groups.items():
        values, along = zip(*points, strict=True)
        if len(values) > 1:
            lines = [Line([index] * len(values)) for index in range(len(along[0].methods))]
            yield Sweep(kind, name, values, along, lines)
    of_denoisers = list(_denoiser_sweeps(scenarios[0].methods)) if scenarios else []
    for scores in scenarios:
        for name, values, lines in of_denoisers:
            yield Sweep("denoiser", name, values, [scores] * len(values), lines)


def _denoiser_sweeps(
    methods: Sequence[MethodRecord],
) -> Iterator[tuple[str, tuple[Any, ...], list[Line]]]:
    """Denoisers that sweep a parameter of one name through the same values share a sweep."""
    points: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, method in enumerate(methods):
        for name in method.swept:
            points[name, _others(method, name)].append(index)
    shared: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for (name, _), indices in points.items():
        if len(indices) > 1:
            text = json.dumps([methods[index].swept[name] for index in indices])
            shared[name, text].append(Line(indices))
    for (name, text), lines in shared.items():
        values = tuple(json.loads(text))
        fixed = [index for index, method in enumerate(methods) if not method.swept]
        yield name, values, [*lines, *(Line([i] * len(values), is_constant=True) for i in fixed)]


def held(record: EntryRecord, parameter: str) -> Mapping[str, Any]:
    """An entry's swept values, but for that of one parameter."""
    return {name: value for name, value in record.swept.items() if name != parameter}


def _others(record: EntryRecord, parameter: str) -> str:
    """What the entries along one sweep have in common."""
    return json.dumps([record.sweep_label, held(record, parameter)])
