"""The sections of a report, in order, and the limits that keep a huge run's report readable."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from denoisebench.analysis.expectations import ExpectedValue, Outcome, judge
from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.scores import Scores, Standing, tabulate
from denoisebench.analysis.sweeps import sweeps
from denoisebench.report.document import (
    FINDINGS,
    Block,
    Document,
    Figure,
    Section,
    Statement,
    Table,
)
from denoisebench.report.sections import charts, chosen, circumstances, estimated, expected, tables
from denoisebench.report.sections.exhibits import exhibit_block
from denoisebench.report.sections.findings import finding
from denoisebench.report.sections.plots import chosen_plots
from denoisebench.report.sections.sweeps import sweep_figures, sweep_tables
from denoisebench.report.sections.tuning import tuning_table
from denoisebench.results.run import Run

FULL, BRIEF = (200, 10_000), (40, 1_000)
"""The most blocks, and the most table cells, that one section shows."""
_MOST_CHARTS = 12
_MOST_EXTRAS = 4
"""Drawing takes time, so fewer sources get the figures that matter less."""


def compose(run: Run, *, brief: bool = False) -> Document:
    """The whole report or, if `brief`, the part for a terminal or a notebook."""
    manifest, limits = run.manifest, BRIEF if brief else FULL
    sources = tabulate(run)
    verdicts = judge(manifest, sources)
    # A terminal has no room to repeat what the suite's own tables show.
    detailed = chosen.untabled(run, sources) if brief else sources
    names = {method.name for method in manifest.methods}

    def is_context(verdict: ExpectedValue) -> bool:
        return verdict.outcome is Outcome.CONTEXT and verdict.entry.item is None

    def is_quoted(verdict: ExpectedValue) -> bool:
        return is_context(verdict) and verdict.entry.denoiser not in names

    def on(scores: Scores, standing: Standing) -> list[ExpectedValue]:
        place = scores.source.label, scores.noise, standing.metric.name
        return [each for each in verdicts if (each.source, each.noise, each.metric) == place]

    def quoted(scores: Scores, standing: Standing) -> list[ExpectedValue]:
        return list(filter(is_quoted, on(scores, standing)))

    def context(scores: Scores) -> list[ExpectedValue]:
        return list(filter(is_context, on(scores, scores.ranking)))

    def score_blocks() -> Iterator[Block | None]:
        if not (brief or manifest.report.tables):
            yield chosen.overview_table(sources, verdicts)
        for scores in detailed:
            for standing in scores.standings.values():
                if standing is scores.ranking or standing.scored_items:
                    yield tables.score_table(scores, standing, quoted(scores, standing))
        yield from _first(0 if brief else _MOST_CHARTS, chain.from_iterable(map(drawn, sources)))

    def estimated_blocks() -> Iterator[Block | None]:
        for scores in sources:
            if scores.source.estimated:
                yield from (estimated.difference_table(scores), estimated.noise_table(scores))

    def drawn(scores: Scores) -> Iterator[Figure | None]:
        yield charts.level_figure(scores, context(scores))
        if not gap_to_optimum(scores):  # The gap is a paired difference already.
            yield charts.difference_figure(scores)

    def sweep_blocks() -> Iterator[Block | None]:
        found = list(sweeps(sources))
        yield from chain.from_iterable(map(sweep_tables, found))
        figures = chain.from_iterable(map(sweep_figures, found))
        yield from _first(0 if brief else _MOST_CHARTS, figures)

    def gap_blocks() -> Iterator[Block | None]:
        gaps = [(scores, gap) for scores in sources if (gap := gap_to_optimum(scores))]
        yield from (tables.gap_table(scores, gap) for scores, gap in gaps)
        drawn = (charts.gap_figure(scores, gap) for scores, gap in gaps)
        yield from _first(0 if brief else _MOST_CHARTS, drawn)

    def section(title: str, blocks: Iterable[Block | None], *, typeset: bool = False) -> Section:
        return Section(title, list(_within(limits, blocks)), typeset=typeset)

    answer = [
        *_within(limits, (finding(each, quoted(each, each.ranking)) for each in sources)),
        *estimated.already_noisy(manifest),
        *expected.tally(manifest, verdicts),
        *circumstances.case_count(run),
        *circumstances.left_out(manifest, verdicts),
    ]
    tabled = {(each.source.name, each.noise) for each in sources if each not in detailed}
    compared = [v for v in verdicts if not is_quoted(v) and (v.source, v.noise) not in tabled]
    own = chosen.chosen_tables(run, sources, verdicts)
    if not brief:
        own = chain(own, chosen.chosen_figures(run), chosen_plots(manifest, sources, context))
    sections = [
        replace(section("Results", own, typeset=True), is_chosen=True),
        Section(FINDINGS, answer),
        section("With no clean data", estimated_blocks(), typeset=True),
        section("Scores", score_blocks(), typeset=True),
        section("Gap to the optimal denoiser", gap_blocks(), typeset=True),
        section("Swept parameters", sweep_blocks(), typeset=True),
        section("Tuning", (tuning_table(scores) for scores in sources)),
        section(
            "Measured against expected values",
            expected.expected_tables(manifest, compared),
            typeset=True,
        ),
        section("Failures, skips and notes", circumstances.problems(run)),
    ]
    if not brief:
        times = (charts.time_figure(scores, scores.middle_level) for scores in sources)
        previews = chosen.unasked_figures(run)
        exhibits = (exhibit_block(manifest, exhibit) for exhibit in manifest.exhibits)
        items = (chosen.item_table(scores, verdicts) for scores in sources)
        sections[-1:-1] = [
            section("Quality against time", _first(_MOST_EXTRAS, times), typeset=True),
            section("What the denoisers did", _first(_MOST_EXTRAS, previews), typeset=True),
            section("Inside the denoisers", _first(_MOST_CHARTS, exhibits)),
            section("Scores by item", items, typeset=True),
        ]
        sections.append(Section("Protocol", list(circumstances.protocol(manifest))))
    return Document(manifest.name, manifest.description, [s for s in sections if s.blocks])


def _first(most: int, blocks: Iterable[Figure | Table | None]) -> list[Figure | Table]:
    """At most that many, the last of which says so if there are more."""
    kept = list(islice(filter(None, blocks), most + 1)) if most else []
    if len(kept) > most:
        last, remark = kept[most - 1], f"Only the first {most} of these are shown."
        kept[most - 1 :] = [
            replace(last, remarks=f"{last.remarks} {remark}")
            if isinstance(last, Figure)
            else replace(last, notes=[*last.notes, remark])
        ]
    return kept


def _within(limits: tuple[int, int], blocks: Iterable[Block | None]) -> Iterator[Block]:
    """Pass blocks on until a limit is reached, and then say so."""
    most_blocks, cells_left = limits
    too_many = Statement("There is more than fits here; results.csv has every case.", tone="quiet")
    for count, block in enumerate(filter(None, blocks)):
        if count == most_blocks:
            yield too_many
            return
        if isinstance(block, Table):
            if not block.rows:
                continue
            room = cells_left // len(block.header)
            cells_left -= len(block.rows) * len(block.header)
            if room < len(block.rows):
                yield from [replace(block, rows=block.rows[:room])] if room > 0 else []
                yield too_many
                return
        yield block
