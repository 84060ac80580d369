"""A suite's mean scores across commits, kept as JSON Lines with one run to a line."""

import hashlib
import json
import math
import subprocess
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import ValidationError

from denoisebench.api.errors import InputError
from denoisebench.api.text import significant
from denoisebench.gate.files import append_whole
from denoisebench.gate.records import DIGITS, NoiseName, Stored, StoredCase, StoredMetric
from denoisebench.gate.snapshot import Snapshot
from denoisebench.gate.tolerances import bounded
from denoisebench.gate.verdict import place
from denoisebench.results.manifest import first_fault
from denoisebench.suite.gate import Gate


class ScoreKey(NamedTuple):
    """What identifies one score from commit to commit."""

    method: str
    source: str
    noise: str
    level: float
    metric: str

    def __str__(self) -> str:
        return f"{self.method}: {place(self._asdict())}"


class Means(Stored):
    """One method's mean scores on one source at one level."""

    method: str
    label: str
    source: str
    noise: NoiseName = ""
    level: float
    inputs: str
    """A hash of the data, noise and protocol. Means compare only while it stays the same."""
    scores: dict[str, float]


class HistoryEntry(Stored):
    """One run, as a line of a history. `denoisebench_history` is the format's version."""

    denoisebench_history: Literal[1, 2]
    commit: str
    created: str
    suite: str
    gate: Gate
    metrics: dict[str, StoredMetric]
    means: list[Means]

    @cached_property
    def series(self) -> dict[ScoreKey, Means]:
        return {
            ScoreKey(means.method, means.source, means.noise, means.level, metric): means
            for means in self.means
            for metric in means.scores.keys() & self.metrics.keys()
        }


def entry_of(snapshot: Snapshot, *, commit: str, created: str) -> HistoryEntry:
    """Average a run's cases."""
    groups: defaultdict[tuple[str, str, str, float], list[StoredCase]] = defaultdict(list)
    for case in snapshot.cases:
        groups[case.method, case.source, case.noise, case.level].append(case)
    # Coarse rounding, since a hash has no tolerance for another machine's arithmetic.
    items = {(i.source, i.item): (i.shape, significant(i.checksum, DIGITS)) for i in snapshot.items}
    draws = {
        d.key: (significant(d.sigma, DIGITS), round(d.checksum, 2) + 0.0) for d in snapshot.draws
    }
    means = []
    for (method, source, noise, level), cases in sorted(groups.items()):
        inputs = [(items[source, case.item], draws[case.key[1:]]) for case in cases]
        setup = dict(sorted((snapshot.setup | snapshot.noises.get(noise, {})).items()))
        text = json.dumps([setup, snapshot.sources[source].data_range, inputs])
        scores = {
            name: significant(fmean(bounded(case.scores[name], metric) for case in cases), DIGITS)
            for name, metric in snapshot.metrics.items()
            if all(math.isfinite(bounded(c.scores.get(name, math.nan), metric)) for c in cases)
        }
        label, key = snapshot.methods[method].label, hashlib.sha256(text.encode()).hexdigest()[:8]
        means.append(
            Means(
                method=method,
                label=label,
                source=snapshot.source_title(source),
                noise=noise,
                level=level,
                inputs=key,
                scores=scores,
            )
        )
    return HistoryEntry(
        denoisebench_history=2 if snapshot.noises else 1,
        commit=commit,
        created=created,
        suite=snapshot.suite,
        gate=snapshot.gate,
        metrics=snapshot.metrics,
        means=means,
    )


def read_history(path: Path) -> list[HistoryEntry]:
    """The runs of a history, oldest first."""
    try:
        lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines()
    except OSError as error:
        raise InputError(f"cannot read the history {path}: {error.strerror}") from None
    entries = []
    for number, line in enumerate(lines, start=1):
        try:
            entries += [HistoryEntry.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(
                f"{path}, line {number}: not an entry of a history ({first_fault(error)})"
            ) from None
    return _with_noises_named(entries)


def _with_noises_named(entries: list[HistoryEntry]) -> list[HistoryEntry]:
    """A suite's only noise has no name. Give it that of the nearest run with several."""

    def names_in(runs: Iterable[HistoryEntry]) -> dict[str, str]:
        return {means.inputs: means.noise for run in runs for means in run.means if means.noise}

    names, named = names_in(reversed(entries)), []
    for entry in entries:
        names |= names_in([entry])
        means = [
            each if each.noise else each.model_copy(update={"noise": names.get(each.inputs, "")})
            for each in entry.means
        ]
        named.append(entry.model_copy(update={"means": means}))
    return named


def append_entry(entry: HistoryEntry, path: Path) -> None:
    """Add a run to the history of its suite."""
    earlier = read_history(path) if path.exists() else []
    if earlier and earlier[-1].suite != entry.suite:
        raise InputError(
            f"{path} follows the suite {earlier[-1].suite!r}; give {entry.suite!r} its own file"
        )
    is_unfinished = earlier and not path.read_bytes().endswith(b"\n")
    line = f"{entry.model_dump_json()}\n".encode()
    append_whole(path, b"\n" + line if is_unfinished else line)


def current_commit() -> str:
    """The commit that is checked out in the working folder, marked if tracked files differ."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=10", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        raise InputError("git knows no commit here; name one with --commit") from None
