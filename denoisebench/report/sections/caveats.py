"""What went wrong or was left out, and how many cases there were."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from denoisebench.analysis.expectations import ExpectedValue, Outcome
from denoisebench.api.errors import BROKEN, Status
from denoisebench.api.text import counted, listed
from denoisebench.report.document import Statement, Tone
from denoisebench.report.sections import wording
from denoisebench.report.sections.comparison import is_dim
from denoisebench.results.manifest import Manifest
from denoisebench.results.row import Row, grouped
from denoisebench.results.run import Run

_MOST_PROBLEMS = 12
_LONGEST_MESSAGE = 500
_HEADINGS = {
    Status.FAILED: "Failed",
    Status.TIMEOUT: "Timed out",
    Status.SKIPPED: "Skipped",
    Status.OK: "Remark",
}


def case_count(run: Run) -> Iterator[Statement]:
    """The caveats that belong with the answer."""
    manifest, counts = run.manifest, Counter(row.status for row in run.rows)
    text = ", ".join(f"{counts[status]:,} {status}" for status in Status if status in counts)
    text = f"{text or 'none'}; {manifest.reused:,} reused from the cache."
    if broken := grouped(run.broken, "method"):
        names = listed(wording.denoiser_name(manifest, name) for name in broken)
        text += f" Not ranked, because of failed cases: {names}."
    yield Statement(text, lead="Cases", tone="bad" if broken else "")
    if erratic := [wording.method_name(each) for each in manifest.methods if not each.repeatable]:
        yield Statement(
            f"{listed(erratic)}. The same input gave two estimates, so another run may "
            "score differently. Draw random numbers from the argument `rng`, and keep nothing "
            "from one call to the next.",
            lead="Not repeatable",
            tone="bad",
        )
    if len(manifest.timing) > 1:
        parts = (f"{listed(names, 4)} with {how}" for how, names in manifest.timing.items())
        text = f"taken under different conditions, so they do not compare: {'; '.join(parts)}."
        yield Statement(f"{text} Run with --no-cache to take them together.", lead="Times")
    elif manifest.timing:
        yield Statement(f"taken with {next(iter(manifest.timing))}.", lead="Times", tone="quiet")


def dim_sources(run: Run) -> Iterator[Statement]:
    """A warning for each source whose range is likely to be too wide."""
    for source in dict.fromkeys(each.source for each in run.previews if is_dim(run, each)):
        yield Statement(
            f"an image of {source} stays in the darkest tenth of its range, which PSNR and noise "
            "levels refer to. If it has 12 bits in a 16-bit file, say, give its source "
            "`data_range: [0, 4095]`.",
            lead="Dim",
        )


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
    manifest = run.manifest
    # Denoisers that differ only in naming themselves share a line.
    prefixes = {method.name: f"{method.use} " for method in manifest.methods}
    remarked = [
        row._replace(message=row.message.removeprefix(prefixes[row.method]))
        for row in run.rows
        if row.message or row.status != Status.OK
    ]
    for status, heading in _HEADINGS.items():
        groups = grouped((row for row in remarked if row.status == status), "message")
        tone: Tone = "bad" if status in BROKEN else ""
        for rows in islice(groups.values(), _MOST_PROBLEMS):
            yield Statement(_problem(manifest, rows), lead=heading, tone=tone)
        if (more := len(groups) - _MOST_PROBLEMS) > 0:
            text = f"results.csv has {counted(more, 'more message')}."
            yield Statement(text, lead=heading, tone=tone)
    if run.tracebacks:
        yield Statement(f"in the run folder's failures/, {listed(run.tracebacks, 3)}", "Tracebacks")
    for source in manifest.sources:
        yield from (Statement(note, lead=source.name) for note in source.notes)
    yield from (Statement(note, lead="Note") for note in manifest.notes)


def _problem(manifest: Manifest, rows: Sequence[Row]) -> str:
    """Who gave one message, and where."""
    first = rows[0]
    where = listed((row.source for row in rows), most=3)
    if len(grouped(rows, "source", "item")) == 1:
        where += f", {first.item}"
    if len(manifest.noises) > 1:
        where += f", {listed((row.noise for row in rows), most=3)} noise"
    if len(grouped(rows, "noise", "level")) == 1:
        where += f", {wording.level_name(manifest, first.noise, first.level)}"
    who = listed(wording.denoiser_name(manifest, name) for name in grouped(rows, "method"))
    text = first.message
    text = text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}…"
    return f"{who}, in {counted(len(rows), 'case')} ({where}): {text}"
