"""The cases and scores that only one of two runs has, and why."""

from collections import defaultdict
from collections.abc import Iterator

from denoisebench.api.errors import BROKEN, Status
from denoisebench.api.text import counted
from denoisebench.gate.records import CaseKey
from denoisebench.gate.snapshot import Snapshot
from denoisebench.gate.verdict import Finding, FindingKind, place

# Cases are reported under the first of these that the other run lacks altogether.
_GROUPS = [
    ("source",),
    ("method",),
    ("noise",),
    ("source", "item"),
    ("noise", "level"),
    ("repeat",),
    ("method", "source"),
    CaseKey._fields,
]
_Group = tuple[tuple[str, object], ...]


def crashes(run: Snapshot) -> Iterator[Finding]:
    """A finding for each way in which a method failed."""
    alike: defaultdict[tuple[str, str], list[CaseKey]] = defaultdict(list)
    for key, (status, message) in run.troubles.items():
        if status in BROKEN:
            alike[key.method, f"{status}: {message}"].append(key)
    for (method, detail), keys in alike.items():
        yield Finding(FindingKind.CRASHED, method, _first_of(keys), detail, (len(keys),))


def missing(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    """The cases and scores of the baseline that the new run lacks."""
    for name, run in [("baseline", old), ("new run", new)]:
        if not run.cases:
            yield Finding(
                FindingKind.MISSING, "", "", f"the {name} has no scores at all", (float("inf"),)
            )
    crashed = {key for key, (status, _) in new.troubles.items() if status in BROKEN}
    for method, where, keys in _grouped(old.by_key.keys() - crashed, {*new.by_key, *crashed}):
        detail = f"{counted(len(keys), 'case')} of the baseline not scored{_why(keys[0], old, new)}"
        yield Finding(FindingKind.MISSING, method, where, detail, (len(keys),))
    for method, metric, keys in _lone_scores(old, new):
        detail = f"{metric} is empty or NaN{_why(keys[0], old, new)}"
        if metric not in new.metrics:
            detail = f"{metric} is no longer measured"
        yield Finding(FindingKind.MISSING, method, _first_of(keys), detail, (len(keys),))


def added(old: Snapshot, new: Snapshot) -> Iterator[Finding]:
    """The cases and scores of the new run that the baseline lacks."""
    for method, where, keys in _grouped(set(new.by_key), set(old.by_key)):
        detail = f"{counted(len(keys), 'case')} not in the baseline"
        yield Finding(FindingKind.NEW, method, where, detail, (len(keys),))
    for method, metric, keys in _lone_scores(new, old):
        detail = f"{metric} is not in the baseline"
        yield Finding(FindingKind.NEW, method, _first_of(keys), detail, (len(keys),))


def _grouped(ours: set[CaseKey], theirs: set[CaseKey]) -> Iterator[tuple[str, str, list[CaseKey]]]:
    """Our cases that they lack, as `(method, place, cases)` for the broadest groups that fit."""
    rest = sorted(ours - theirs)
    for fields in _GROUPS:
        if not rest:
            return
        present = {_group(key, fields) for key in theirs}
        groups: defaultdict[_Group, list[CaseKey]] = defaultdict(list)
        for key in rest:
            if (group := _group(key, fields)) not in present:
                groups[group].append(key)
        for group, keys in groups.items():
            yield keys[0].method if "method" in fields else "", place(dict(group)), keys
        rest = [key for key in rest if _group(key, fields) in present]


def _group(key: CaseKey, fields: tuple[str, ...]) -> _Group:
    return tuple((field, getattr(key, field)) for field in fields)


def _lone_scores(ours: Snapshot, theirs: Snapshot) -> Iterator[tuple[str, str, list[CaseKey]]]:
    """Our scores that they lack in cases that both have, as `(method, metric, cases)`."""
    groups: defaultdict[tuple[str, str], list[CaseKey]] = defaultdict(list)
    for key, case in ours.by_key.items():
        for metric in sorted(case.scores.keys() - theirs.by_key.get(key, case).scores.keys()):
            groups[key.method if metric in theirs.metrics else "", metric].append(key)
    return ((method, metric, keys) for (method, metric), keys in groups.items())


def _first_of(keys: list[CaseKey]) -> str:
    others = f" and {counted(len(keys) - 1, 'other case')}" if keys[1:] else ""
    return place(keys[0]._asdict()) + others


def _why(key: CaseKey, old: Snapshot, new: Snapshot) -> str:
    if key in new.troubles:
        status, message = new.troubles[key]
        return f" ({message})" if status is Status.OK else f" ({status}: {message})"
    label = old.methods[key.method].label if key.method in old.methods else key.method
    for (kind, name), reason in new.left_out.items():
        # A swept source's labels start with the label of its entry.
        is_cause = name == label if kind == "denoiser" else key.source.startswith(name)
        if is_cause:
            return f" (the optional {kind} was left out: {reason})"
    return ""
