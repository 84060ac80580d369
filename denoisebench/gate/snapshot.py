"""What the gate needs of a run: its scores, and enough to tell what they were measured on."""

import json
import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, Field

from denoisebench.api.errors import Status
from denoisebench.api.text import significant
from denoisebench.gate.records import (
    DIGITS,
    CaseKey,
    Stored,
    StoredCase,
    StoredDraw,
    StoredItem,
    StoredMethod,
    StoredMetric,
    StoredSource,
)
from denoisebench.results.manifest import Manifest, NoiseRecord
from denoisebench.results.run import Run
from denoisebench.suite.gate import Gate


class Snapshot(Stored):
    """A run, in an order that does not depend on the order of its suite."""

    denoisebench_baseline: Literal[1, 2, 3]
    """The version of the format: 2 adds several noises, and 3 estimated scores, where needed."""
    suite: str
    numpy: str
    setup: dict[str, Any]
    """The seed, the noise and the protocol: scores compare only if all of these agree."""
    noises: dict[str, dict[str, Any]] = Field(default={}, exclude_if=lambda noises: not noises)
    """Where there are several, each one's part of the `setup`, by name."""
    gate: Gate
    metrics: dict[str, StoredMetric]
    methods: dict[str, StoredMethod]
    sources: dict[str, StoredSource]
    items: list[StoredItem]
    draws: list[StoredDraw]
    cases: list[StoredCase]
    """Those that ran and were scored."""

    # A baseline holds none of the rest, which explains a new run's gaps.
    troubles: dict[CaseKey, tuple[Status, str]] = Field(default={}, exclude=True)
    """The status and message of each case that is not ok, or that has a message."""
    left_out: dict[tuple[str, str], str] = Field(default={}, exclude=True)
    """The reason for each optional entry that could not be had, by its kind and label."""

    @cached_property
    def by_key(self) -> dict[CaseKey, StoredCase]:
        return {case.key: case for case in self.cases}

    def source_title(self, name: str) -> str:
        """A source's name, marked if its scores are estimates."""
        return f"{name} (estimated)" if self.sources[name].estimated else name

    def named_as(self, other: "Snapshot") -> "Snapshot":
        """With its one noise named, if the other run has several, so that their cases match."""
        noise = {key: value for key, value in self.setup.items() if key.startswith("noise.")}
        if not (noise and other.noises):
            return self
        name = next(
            (name for name, each in other.noises.items() if each == noise), noise["noise.use"]
        )
        real = {draw.source for draw in other.draws if not draw.noise}

        def named(record: Any) -> Any:
            return record if record.source in real else record.model_copy(update={"noise": name})

        changes = {
            "setup": {key: value for key, value in self.setup.items() if key not in noise},
            "noises": {name: noise},
            "draws": list(map(named, self.draws)),
            "cases": list(map(named, self.cases)),
            "troubles": {
                k if k.source in real else k._replace(noise=name): v
                for k, v in self.troubles.items()
            },
        }
        return Snapshot.model_validate(
            {key: getattr(self, key) for key in Snapshot.model_fields} | changes
        )


def snapshot_of(run: Run) -> Snapshot:
    """What the gate needs of a run."""
    manifest = run.manifest
    metrics = sorted(metric.name for metric in manifest.metrics)
    timed = {method.name for method in manifest.methods if method.timed}
    noises = {noise.name: _settings(noise) for noise in manifest.noises}
    setup = {"seed": manifest.seed} | {
        f"protocol.{name}": value for name, value in manifest.protocol
    }
    if len(noises) == 1:
        setup |= noises.popitem()[1]
    cases: dict[CaseKey, StoredCase] = {}
    draws: dict[tuple[Any, ...], StoredDraw] = {}
    troubles: dict[CaseKey, tuple[Status, str]] = {}
    for row in run.rows:
        where = row.source, row.item, float(row.level), row.repeat
        key = CaseKey(row.method, *where, row.noise if row.noise in noises else "")
        if row.status != Status.OK or row.message:
            troubles[key] = Status(row.status), row.message
        if row.status != Status.OK:
            continue
        if key[1:] not in draws:
            draws[key[1:]] = StoredDraw(
                source=key.source,
                noise=key.noise,
                item=key.item,
                level=key.level,
                repeat=key.repeat,
                sigma=significant(row.sigma, 10),
                checksum=round(row.noise_checksum, 6),
            )
        if scores := {
            name: significant(row.scores[name], DIGITS)
            for name in metrics
            if not math.isnan(row.scores[name])
        }:
            seconds = significant(row.seconds, 3) if key.method in timed else None
            cases[key] = StoredCase(**key._asdict(), scores=scores, seconds=seconds)
    has_estimates = any(source.estimated for source in manifest.sources)
    return Snapshot(
        denoisebench_baseline=3 if has_estimates else 2 if noises else 1,
        suite=manifest.name,
        numpy=manifest.versions.get("numpy", "unknown"),
        setup=_sorted(setup),
        noises=_sorted(noises),
        gate=Gate.model_validate(manifest.suite.get("gate", {})),
        metrics=_sorted({m.name: _fields(m, StoredMetric) for m in manifest.metrics}),
        methods=_sorted({m.name: _fields(m, StoredMethod) for m in manifest.methods}),
        sources=_sorted({s.label: _fields(s, StoredSource) for s in manifest.sources}),
        items=sorted(_items(manifest), key=lambda item: (item.source, item.item)),
        draws=[draws[key] for key in sorted(draws)],
        cases=[cases[key] for key in sorted(cases)],
        troubles=troubles,
        left_out={(entry.kind, entry.label): entry.reason for entry in manifest.left_out},
    )


def _settings(noise: NoiseRecord) -> dict[str, Any]:
    # Levels are left out, as adding one only adds cases.
    settings = noise.model_dump(mode="json", exclude={"name", "levels", "swept"})
    return {f"noise.{name}": value for name, value in settings.items()}


def _items(manifest: Manifest) -> Iterator[StoredItem]:
    for source in manifest.sources:
        for name, item in source.items.items():
            hashes = {"checksum": significant(item.checksum, 13), "sha256": item.sha256[:16]}
            yield StoredItem.model_validate(dict(item, source=source.name, item=name) | hashes)


def _fields(record: BaseModel, model: type[Stored]) -> Any:
    return json.loads(record.model_dump_json(include=set(model.model_fields)))


def _sorted(mapping: dict[str, Any]) -> Any:
    return json.loads(json.dumps(mapping, sort_keys=True))
