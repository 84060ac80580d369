"""Whether two runs measured the same thing, and which of their settings differ."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from denoisebench.api.text import counted
from denoisebench.gate.records import StoredItem
from denoisebench.gate.snapshot import Snapshot
from denoisebench.gate.verdict import Finding, FindingKind, place

# Wide enough for another machine's rounding, and far too narrow for other data or another draw.
_DATA_RELATIVE = 1e-10
_SIGMA_RELATIVE = 1e-8
_NOISE_ABSOLUTE = 1e-4
_ESTIMATED_SIGMA_RELATIVE = 1e-5

_OF_THE_DATA = {"data_range", "estimated"}


def mismatches(old: Snapshot, new: Snapshot) -> list[Finding]:
    """Each change of data, noise or protocol. Any of them makes a change in score meaningless."""
    found = [("", detail) for detail in differences(old.setup, new.setup)]
    for name in sorted(old.noises.keys() & new.noises.keys()):
        details = differences(old.noises[name], new.noises[name])
        found += [(f"{name} noise", detail) for detail in details]
    for name in sorted(old.metrics.keys() & new.metrics.keys()):
        details = differences(dict(old.metrics[name]), dict(new.metrics[name]))
        found += [(f"metric {name}", detail) for detail in details]
    for name in sorted(old.sources.keys() & new.sources.keys()):
        before, after = (
            {field: getattr(run.sources[name], field) for field in _OF_THE_DATA}
            for run in (old, new)
        )
        found += [(name, detail) for detail in differences(before, after)]
    found += _changed_items(old, new)
    # Any change above may move the noise too, and is the better explanation.
    found = found or list(_changed_draws(old, new))
    return [Finding(FindingKind.INCOMPARABLE, "", where, detail) for where, detail in found]


def changed_settings(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    """Changes that a reviewer should see, but that leave the scores comparable."""
    for name in sorted(old.methods.keys() & new.methods.keys()):
        for detail in differences(dict(old.methods[name]), dict(new.methods[name])):
            yield Finding(FindingKind.CHANGED, name, "", detail)
    for name in sorted(old.sources.keys() & new.sources.keys()):
        before, after = (run.sources[name].model_dump(exclude=_OF_THE_DATA) for run in (old, new))
        for detail in differences(before, after):
            yield Finding(FindingKind.CHANGED, "", name, detail)
    before, after = (run.gate.model_dump(exclude_none=True) for run in (old, new))
    for detail in differences(before, after):
        yield Finding(FindingKind.CHANGED, "", "gate", detail)


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    """A sentence for each setting that is not the same."""
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) == new.get(name):
            continue
        if name == "params":
            yield from (f"parameter {detail}" for detail in differences(old[name], new[name]))
        else:
            yield f"{name} was {_shown(old.get(name))}, and is now {_shown(new.get(name))}"


def _shown(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)


def _changed_items(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    known = {(item.source, item.item): item for item in old.items}
    for item in new.items:
        before = known.get((item.source, item.item), item)
        if before.shape != item.shape:
            yield place(dict(item)), f"the data had the shape {before.shape}, and now {item.shape}"
        elif not _same_values(before, item):
            kind = "noisy" if new.sources[item.source].estimated else "clean"
            yield place(dict(item)), f"the {kind} data changed"


def _same_values(old: StoredItem, new: StoredItem) -> bool:
    return old.sha256 == new.sha256 or math.isclose(
        old.checksum, new.checksum, rel_tol=_DATA_RELATIVE
    )


def _changed_draws(old: Snapshot, new: Snapshot) -> Iterator[tuple[str, str]]:
    known, redrawn = {draw.key: draw for draw in old.draws}, []
    for draw in new.draws:
        before = known.get(draw.key, draw)
        is_estimated = new.sources[draw.source].estimated
        if is_estimated and not (before.checksum or draw.checksum):  # It has one capture.
            if not math.isclose(before.sigma, draw.sigma, rel_tol=_ESTIMATED_SIGMA_RELATIVE):
                change = f"was {before.sigma:g}, and is {draw.sigma:g}"
                yield place(dict(draw)), f"the σ that its estimated scores rest on {change}"
            continue
        if draw.level == 0:  # Real noise is the same whatever σ a release finds in it.
            checksum = before.checksum * (before.sigma or 1) / (draw.sigma or 1)
            before = before.model_copy(update={"sigma": draw.sigma, "checksum": checksum})
        if not math.isclose(before.sigma, draw.sigma, rel_tol=_SIGMA_RELATIVE):
            yield place(dict(draw)), f"the noise's sigma was {before.sigma}, and is {draw.sigma}"
        elif abs(before.checksum - draw.checksum) <= _NOISE_ABSOLUTE:
            continue
        elif is_estimated:
            yield place(dict(draw)), "its further captures changed"
        else:
            redrawn.append(draw)
    if redrawn:
        others = f" and {counted(len(redrawn) - 1, 'other draw')}" if redrawn[1:] else ""
        numpy = f"; NumPy went from {old.numpy} to {new.numpy}" if old.numpy != new.numpy else ""
        yield place(dict(redrawn[0])) + others, f"the noise changed, though the seed did not{numpy}"
