"""What went wrong or was left out, and how the run was made."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import pandas as pd

from denoisebench.analysis.expectations import ExpectedValue, Outcome
from denoisebench.api.errors import BROKEN, Status
from denoisebench.api.text import counted
from denoisebench.report.document import Statement, Tone
from denoisebench.report.sections import wording
from denoisebench.results.manifest import Manifest, MethodRecord, SourceRecord
from denoisebench.results.run import Run

_MOST_PROBLEMS = 12
_LONGEST_MESSAGE = 500
_TUNING = {"held-out": ", tuned on held-out data", "oracle": ", tuned on the scored data (oracle)"}
_HEADINGS = {
    Status.FAILED: "Failed",
    Status.TIMEOUT: "Timed out",
    Status.SKIPPED: "Skipped",
    Status.OK: "Remark",
}


def case_count(run: Run) -> Iterator[Statement]:
    """The caveats that belong with the answer."""
    results, manifest = run.results, run.manifest
    counts = results["status"].value_counts()
    text = ", ".join(f"{counts[status]:,} {status}" for status in Status if status in counts)
    text = f"{text or 'none'}; {manifest.reused:,} reused from the cache."
    broken = results["method"][results["status"].isin(BROKEN)].unique()
    if len(broken):
        names = wording.listed(wording.denoiser_name(manifest, name) for name in broken)
        text += f" Not ranked, because of failed cases: {names}."
    yield Statement(text, lead="Cases", tone="bad" if len(broken) else "")
    if erratic := [wording.method_name(each) for each in manifest.methods if not each.repeatable]:
        yield Statement(
            f"{wording.listed(erratic)}. The same input gave two estimates, so another run may "
            "score differently. Draw random numbers from the argument `rng`, and keep nothing "
            "from one call to the next.",
            lead="Not repeatable",
            tone="bad",
        )
    if len(manifest.timing) > 1:
        parts = (f"{wording.listed(names, 4)} with {how}" for how, names in manifest.timing.items())
        text = f"taken under different conditions, so they do not compare: {'; '.join(parts)}."
        yield Statement(f"{text} Run with --no-cache to take them together.", lead="Times")
    elif manifest.timing:
        yield Statement(f"taken with {next(iter(manifest.timing))}.", lead="Times", tone="quiet")


def left_out(manifest: Manifest, verdicts: Sequence[ExpectedValue]) -> Iterator[Statement]:
    """A line for each optional entry that could not be had."""
    unchecked = Counter(each.source for each in verdicts if each.outcome is Outcome.NOT_CHECKED)
    for entry in manifest.left_out:
        text = f"the {entry.kind} {entry.label}"
        if entry.kind == "source" and (count := unchecked[entry.label]):
            text += f", with its {counted(count, 'expected value')}"
        yield Statement(f"{text}. {entry.reason}", lead="Left out")


def problems(run: Run) -> Iterator[Statement]:
    """Each distinct failure, skip and remark, with the cases that gave it."""
    results, manifest = run.results, run.manifest
    remarked = results[(results["status"] != Status.OK) | (results["message"] != "")]
    # Denoisers that differ only in naming themselves share a line.
    prefixes = {method.name: f"{method.use} " for method in manifest.methods}
    pairs = zip(remarked["method"].tolist(), remarked["message"].tolist(), strict=True)
    remarked = remarked.assign(message=[text.removeprefix(prefixes[name]) for name, text in pairs])
    for status, heading in _HEADINGS.items() if len(remarked) else ():
        groups = remarked[remarked["status"] == status].groupby("message", sort=False)
        tone: Tone = "bad" if status in BROKEN else ""
        for _, rows in islice(groups, _MOST_PROBLEMS):
            yield Statement(_problem(manifest, rows), lead=heading, tone=tone)
        if (more := groups.ngroups - _MOST_PROBLEMS) > 0:
            text = f"results.csv has {counted(more, 'more message')}."
            yield Statement(text, lead=heading, tone=tone)
    if run.tracebacks:
        yield Statement(
            f"in the run folder's failures/, {wording.listed(run.tracebacks, 3)}", "Tracebacks"
        )
    for source in manifest.sources:
        yield from (Statement(note, lead=source.label) for note in source.notes)
    yield from (Statement(note, lead="Note") for note in manifest.notes)


def _problem(manifest: Manifest, rows: pd.DataFrame) -> str:
    """Who gave one message, and where."""
    first = rows.iloc[0]
    where = wording.listed(rows["source"].unique(), most=3)
    if rows["source"].nunique() == rows["item"].nunique() == 1:
        where += f", {first['item']}"
    if len(manifest.noises) > 1:
        where += f", {wording.listed(rows['noise'].unique(), most=3)} noise"
    if rows["level"].nunique() == rows["noise"].nunique() == 1:
        where += f", {wording.level_name(manifest, first['noise'], first['level'])}"
    who = wording.listed(wording.denoiser_name(manifest, name) for name in rows["method"].unique())
    text = first["message"]
    text = text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}…"
    return f"{who}, in {counted(len(rows), 'case')} ({where}): {text}"


def protocol(manifest: Manifest) -> Iterator[Statement]:
    """How the run was made, in enough detail to make it again."""
    for noise in manifest.noises:
        levels = wording.listed(map(wording.compact, noise.levels), most=12, joint="or")
        yield Statement(
            f"{_call(noise.use, noise.params)}. The {wording.level_axis(noise)} is {levels}. "
            f"The seed is {manifest.seed}, with {counted(manifest.repeats, 'draw')} for "
            f"each item and level. Every denoiser gets the same noisy data, and "
            f"{'an estimate of the noise' if noise.blind else 'the truth about the noise'}"
            ", unless its entry says otherwise.",
            lead=f"Noise {noise.name}" if len(manifest.noises) > 1 else "Noise",
        )
    yield Statement(_scoring(manifest), lead="Scoring")
    metrics = [
        f"{_call(each.name, each.params)}, {each.better} is better" for each in manifest.metrics
    ]
    yield Statement(f"{'; '.join(metrics)}. The first one ranks.", lead="Metrics")
    yield from (Statement(_source(each), lead=f"Source {each.label}") for each in manifest.sources)
    # The points of a sweep share a label, and their names give the swept values.
    entries: dict[str, list[MethodRecord]] = {}
    for method in manifest.methods:
        entries.setdefault(method.label, []).append(method)
    yield from (Statement(_denoiser(each), lead=f"Denoiser {n}") for n, each in entries.items())
    for lead, facts in (("Versions", manifest.versions), ("Machine", manifest.machine)):
        yield Statement(", ".join(f"{name} {value}" for name, value in facts.items()), lead=lead)
    yield Statement(f"{manifest.created}, after {wording.duration(manifest.seconds)}.", "Finished")


def _scoring(manifest: Manifest) -> str:
    rules = manifest.protocol
    kinds = {kind for source in manifest.sources for kind in source.kinds}
    sentences = [f"tables give the {rules.average} of per-item scores."]
    if kinds - {"signal"}:
        border = counted(rules.crop_border, "pixel")
        sentences.append(
            f"The protocol {'clips' if rules.clip_noisy else 'does not clip'} noisy images. "
            "Estimates are "
            f"{'clipped to the data range' if rules.clip_estimate else 'not clipped'} and "
            f"{'rounded to 8 bits' if rules.round_8bit else 'not rounded'}, and "
            f"{f'a border of {border}' if rules.crop_border else 'no border'} is cropped."
        )
    if "signal" in kinds:
        sentences.append("Estimates of signals are scored as they are.")
    sentences.append("A time is the median for one call, without set-up or compilation.")
    return " ".join(sentences)


def _source(source: SourceRecord) -> str:
    text = f"{_call(source.use, source.params)}, {counted(len(source.items), 'item')}"
    if source.real_noise:
        text += " with real noise, to which none is added"
    if source.estimated:
        text += ". With no clean data, its scores are estimates, and tuning may see all its items"
    return " ".join(wording.sentence(part) for part in (text, source.citation) if part)


def _denoiser(points: list[MethodRecord]) -> str:
    first = points[0]
    shared = {
        name: value
        for name, value in first.params.items()
        if all(point.params.get(name) == value for point in points)
    }
    text = _call(first.use, shared) + _TUNING.get(first.tuning, "")
    return " ".join(wording.sentence(part) for part in (text, first.citation) if part)


def _call(use: str, params: dict[str, object]) -> str:
    return f"{use} ({wording.settings(params)})" if params else use
