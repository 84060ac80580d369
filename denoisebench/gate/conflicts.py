"""What keeps runs from being merged."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from denoisebench.gate.comparability import differences, mismatches
from denoisebench.gate.snapshot import Snapshot, snapshot_of
from denoisebench.gate.verdict import Finding
from denoisebench.results.integrity import CASE
from denoisebench.results.manifest import Manifest
from denoisebench.results.run import Run

_ROUNDING = 1e-5
"""How far another machine may move a score, as a share of it."""
_IDENTITY = {
    "methods": {"use", "params", "tuning", "tuned_per_item"},
    "noises": {"use", "params", "scale", "blind"},
    "sources": {"use", "real_noise", "synthetic"},
}
"""What entries of one name must have in common. The gate's comparison covers their data."""


def conflicts(runs: Sequence[Run]) -> Iterator[str]:
    """Each reason not to join these runs."""
    snapshots = [(run, snapshot_of(run)) for run in runs]
    for (first, old), (second, new) in combinations(snapshots, 2):
        found = list(map(str, _mismatches(old, new)))
        found += _renamed(first.manifest, second.manifest)
        for text in dict.fromkeys(found or _disagreements(first, second)):
            yield f"{first.folder} and {second.folder}: {text}"


def _mismatches(old: Snapshot, new: Snapshot) -> list[Finding]:
    old, new = old.named_as(new), new.named_as(old)
    if not all(any(draw.level or draw.noise for draw in each.draws) for each in (old, new)):
        # One of them added no noise, so there is none to disagree about.
        shared = old.setup.keys() & new.setup.keys()
        old, new = (
            each.model_copy(update={"setup": {key: each.setup[key] for key in shared}})
            for each in (old, new)
        )
    return mismatches(old, new)


def _renamed(first: Manifest, second: Manifest) -> Iterator[str]:
    """Where one name stands for two things."""
    for kind, fields in _IDENTITY.items():
        known = {record.name: record for record in getattr(first, kind)}
        for record in getattr(second, kind):
            before = known.get(record.name, record).model_dump(include=fields)
            for text in differences(before, record.model_dump(include=fields)):
                yield f"{record.name}: {text}; give one another `label`"


def _disagreements(first: Run, second: Run) -> Iterator[str]:
    both = first.results.astype({"level": float}).merge(
        second.results.astype({"level": float}), on=CASE, suffixes=("", " again")
    )
    for name in (each.name for each in first.manifest.metrics if f"{each.name} again" in both):
        scored = both.dropna(subset=[name, f"{name} again"])
        unequal = scored[~np.isclose(scored[name], scored[f"{name} again"], rtol=_ROUNDING, atol=0)]
        for _, row in unequal.drop_duplicates("method").iterrows():
            yield (
                f"{row['method']} on {row['source']}, {row['item']}: {name} was {row[name]:.7g}, "
                f"and is now {row[f'{name} again']:.7g}; give one another `label`"
            )
