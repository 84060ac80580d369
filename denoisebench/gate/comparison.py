"""Judge a run against its baseline."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from denoisebench.gate.comparability import changed_settings, mismatches
from denoisebench.gate.coverage import added, crashes, missing
from denoisebench.gate.records import StoredCase
from denoisebench.gate.snapshot import Snapshot
from denoisebench.gate.tolerances import Extent, Threshold, bounded, check_names
from denoisebench.gate.verdict import Finding, FindingKind, Verdict, place

_Pair = tuple[StoredCase, StoredCase]

_TIMER_NOISE = 0.05
"""A method that slows by fewer seconds than this in all is never reported."""


def compare(old: Snapshot, new: Snapshot) -> Verdict:
    """Compare the cases that both runs have, by the tolerances of the new one."""
    check_names(new)
    old, new = old.named_as(new), new.named_as(old)
    blockers = mismatches(old, new)
    findings = [*crashes(new), *blockers, *missing(old, new), *changed_settings(old, new)]
    shared: defaultdict[str, list[_Pair]] = defaultdict(list)
    if not blockers:
        findings += added(old, new)
        for key, case in new.by_key.items():
            if key in old.by_key:
                shared[key.method].append((old.by_key[key], case))
    for method, pairs in shared.items():
        for metric in new.metrics:
            findings += _changed_scores(new, method, metric, pairs)
        if new.gate.slowdown:
            findings += _slowdown(method, pairs, new.gate.slowdown)
    methods = sorted(old.methods.keys() | new.methods.keys())
    return Verdict(new.suite, methods, sum(map(len, shared.values())), findings)


def _changed_scores(
    run: Snapshot, method: str, name: str, pairs: Sequence[_Pair]
) -> Iterator[Finding]:
    metric, label = run.metrics[name], run.methods[method].label
    extents: tuple[Extent, ...] = "case", "mean"
    by_case, by_mean = (
        Threshold.of(run.gate, extent, name, metric, method, label) for extent in extents
    )
    groups: defaultdict[tuple[str, str, float], list[tuple[float, float]]] = defaultdict(list)
    reported = set()
    for before, after in pairs:
        if name not in before.scores or name not in after.scores:
            continue
        old, new = before.scores[name], after.scores[name]
        if by_case.excess(old, new):
            reported.add((after.source, after.noise, after.level))
            where = place(after.key._asdict() | {"source": run.source_title(after.source)})
            yield _finding(by_case, old, new, method, where)
        # One infinite score would hide every other in the mean.
        if math.isfinite(bounded(old, metric) - bounded(new, metric)):
            groups[after.source, after.noise, after.level].append(
                (bounded(old, metric), bounded(new, metric))
            )
    for (source, noise, level), scores in groups.items():
        old, new = map(fmean, zip(*scores, strict=True))
        if by_mean.excess(old, new) and (len(scores) > 1 or (source, noise, level) not in reported):
            where = place({"source": run.source_title(source), "noise": noise, "level": level})
            where += f", mean of {len(scores):,}"
            yield _finding(by_mean, old, new, method, where)


def _finding(threshold: Threshold, old: float, new: float, method: str, where: str) -> Finding:
    excess = threshold.excess(old, new)
    kind = FindingKind.BETTER if excess < 0 else FindingKind.WORSE
    weight = threshold.extent == "case", abs(excess), abs(new - old)
    return Finding(kind, method, where, threshold.describe(old, new), weight)


def _slowdown(method: str, pairs: Sequence[_Pair], limit: float) -> Iterator[Finding]:
    old = new = 0.0
    for before, after in pairs:
        if after.seconds is None:
            continue
        if before.seconds is None:
            detail = "gate.slowdown is set, but the baseline holds no times; update it"
            yield Finding(FindingKind.INCOMPARABLE, method, "", detail)
            return
        old, new = old + before.seconds, new + after.seconds
    if new > max(limit * old, old + _TIMER_NOISE):
        detail = f"took {new:.3g} s, up from {old:.3g} s ({limit:g} times is allowed)"
        yield Finding(FindingKind.SLOWER, method, "", detail, (new / old if old else math.inf,))
