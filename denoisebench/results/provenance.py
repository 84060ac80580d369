"""Describing a plan, and the machine that ran it, in a manifest."""

import os
import platform
from collections.abc import Container
from datetime import UTC, datetime
from typing import Any

import numpy as np

from denoisebench.api.environment import __version__
from denoisebench.api.text import as_text, jsonable
from denoisebench.plan.plan import Plan
from denoisebench.plan.sources import Source
from denoisebench.results.manifest import Manifest
from denoisebench.suite.entry import Entry


def manifest_of(plan: Plan, erratic: Container[str], **measured: Any) -> Manifest:
    """Describe a run. The `erratic` denoisers were found not to be repeatable."""
    suite, settings = plan.suite, plan.suite.settings
    libraries = {"numpy": np.__version__, "denoisebench": __version__}
    for entry in plan.entries:
        libraries = {**entry.fingerprint.versions, **libraries}
    described = {
        "name": suite.name,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "sources": list(map(_source, plan.sources)),
        "noises": [
            _entry(entry) | {"scale": given.scale, "levels": given.levels, "blind": given.blind}
            for entry, given in suite.noises
        ],
        "methods": [
            _entry(each) | {"repeatable": each.name not in erratic} for each in plan.denoisers
        ],
        "metrics": list(map(_entry, suite.metrics)),
        "left_out": [
            {"kind": k, "label": n, "reason": as_text(why)} for k, n, why in plan.left_out
        ],
        "swept": plan.swept,
        "suite": jsonable(settings.model_dump(exclude_none=True)),
        "versions": {"python": platform.python_version(), **dict(sorted(libraries.items()))},
        "machine": {
            "system": platform.system(),
            "architecture": platform.machine(),
            "cores": os.cpu_count() or 1,
        },
    }
    return Manifest.model_validate(dict(settings) | described | measured)


def _entry(entry: Entry) -> dict[str, Any]:
    """All that is known of an entry. Each kind of record takes the fields that it has."""
    named = {"name": entry.name, "label": entry.label, "use": entry.component.name}
    tuned = {"tuning": entry.mode, "tuned_per_item": bool(entry.tuning and entry.tuning.per_item)}
    levels = {f"{level:g}": own for level, own in entry.per_level.items()}
    params = entry.params | ({"per_level": levels} if levels else {})
    given = {"params": jsonable(params), "swept": jsonable(entry.swept)}
    return vars(entry.traits) | named | tuned | given


def _source(source: Source) -> dict[str, Any]:
    return _entry(source.entry) | {
        "label": source.name,
        "kinds": sorted({item.layout for item in source.summaries.values()}),
        "data_range": source.summaries[source.names[0]].data_range,
        "synthetic": source.is_synthetic,
        "real_noise": source.has_real_noise,
        "estimated": not source.has_clean,
        "own_sigma": source.own_sigma,
        "items": {name: item._asdict() for name, item in source.summaries.items()},
        "notes": source.notes,
    }
