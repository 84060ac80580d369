"""The sections of a report, in order."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from denoisebench.analysis.expectations import ExpectedValue, Outcome, judge
from denoisebench.analysis.gap import gap_to_optimum
from denoisebench.analysis.scores import Scores, tabulate
from denoisebench.analysis.standing import Standing
from denoisebench.analysis.sweeps import sweeps
from denoisebench.report.document import FINDINGS, Block, Document, Figure, Section, Table
from denoisebench.report.sections import caveats, charts, chosen, estimated, expected, tables
from denoisebench.report.sections.exhibits import exhibit_block
from denoisebench.report.sections.findings import finding
from denoisebench.report.sections.limits import BRIEF, FULL, first, within
from denoisebench.report.sections.plots import chosen_plots
from denoisebench.report.sections.protocol import protocol
from denoisebench.report.sections.sweeps import sweep_figures, sweep_tables
from denoisebench.report.sections.tuning import tuning_table
from denoisebench.results.run import Run

_MOST_CHARTS = 12
_MOST_EXTRAS = 4
"""Drawing takes time, so fewer sources get the figures that matter less."""

_Blocks = Iterator[Block | None]


def compose(run: Run, *, brief: bool = False) -> Document:
    """The whole report or, if `brief`, the part for a terminal or a notebook."""
    sections = [each for each in _Outline(run, brief).sections() if each.blocks]
    return Document(run.manifest.name, run.manifest.description, sections)


class _Outline:
    """A run's scores and verdicts, from which each section is made."""

    def __init__(self, run: Run, is_brief: bool) -> None:
        self._run, self._manifest, self._is_brief = run, run.manifest, is_brief
        self._limits = BRIEF if is_brief else FULL
        self._scenarios = tabulate(run)
        self._verdicts = judge(run.manifest, self._scenarios)
        self._measured = {method.name for method in run.manifest.methods}
        # A terminal has no room to repeat what the suite's own tables show.
        self._detailed = chosen.untabled(run, self._scenarios) if is_brief else self._scenarios

    def sections(self) -> Iterator[Section]:
        yield Section("Results", self._kept(self._chosen()), typeset=True, is_chosen=True)
        yield Section(FINDINGS, list(self._findings()))
        yield Section("With no clean data", self._kept(self._estimated()), typeset=True)
        yield Section("Scores", self._kept(self._scores()), typeset=True)
        yield Section("Gap to the optimal denoiser", self._kept(self._gaps()), typeset=True)
        yield Section("Swept parameters", self._kept(self._sweeps()), typeset=True)
        yield Section("Tuning", self._kept(map(tuning_table, self._scenarios)))
        yield Section(
            "Measured against expected values", self._kept(self._expected()), typeset=True
        )
        if not self._is_brief:
            yield from self._details()
        yield Section("Failures, skips and notes", self._kept(caveats.problems(self._run)))
        if not self._is_brief:
            yield Section("Protocol", list(protocol(self._manifest)))

    def _chosen(self) -> _Blocks:
        yield from chosen.chosen_tables(self._run, self._scenarios, self._verdicts)
        if not self._is_brief:
            yield from chosen.chosen_figures(self._run)
            yield from chosen_plots(self._manifest, self._scenarios, self._context)

    def _findings(self) -> Iterator[Block]:
        yield from self._kept(
            finding(scores, self._quoted(scores, scores.ranking)) for scores in self._scenarios
        )
        yield from estimated.already_noisy(self._manifest)
        yield from caveats.dim_sources(self._run)
        yield from expected.tally(self._manifest, self._verdicts)
        yield from caveats.case_count(self._run)
        yield from caveats.left_out(self._manifest, self._verdicts)

    def _estimated(self) -> _Blocks:
        for scores in self._scenarios:
            if scores.source.estimated:
                yield estimated.difference_table(scores)
                yield estimated.noise_table(scores)

    def _scores(self) -> _Blocks:
        if not (self._is_brief or self._manifest.report.tables):
            yield chosen.overview_table(self._scenarios, self._verdicts)
        for scores in self._detailed:
            for standing in scores.standings.values():
                if standing is scores.ranking or standing.scored_items:
                    yield tables.score_table(scores, standing, self._quoted(scores, standing))
        yield from self._drawn(self._score_figures())

    def _score_figures(self) -> Iterator[Figure | None]:
        for scores in self._scenarios:
            yield charts.level_figure(scores, self._context(scores))
            if not gap_to_optimum(scores):  # The gap is a paired difference already.
                yield charts.difference_figure(scores)

    def _gaps(self) -> _Blocks:
        gaps = [(scores, gap) for scores in self._scenarios if (gap := gap_to_optimum(scores))]
        yield from (tables.gap_table(scores, gap) for scores, gap in gaps)
        yield from self._drawn(charts.gap_figure(scores, gap) for scores, gap in gaps)

    def _sweeps(self) -> _Blocks:
        found = list(sweeps(self._scenarios))
        yield from chain.from_iterable(map(sweep_tables, found))
        yield from self._drawn(chain.from_iterable(map(sweep_figures, found)))

    def _expected(self) -> Iterator[Table]:
        shown = {(s.source.name, s.noise) for s in self._scenarios if s not in self._detailed}
        compared = [
            verdict
            for verdict in self._verdicts
            if not self._is_quoted(verdict)
            if verdict.entry.gap or (verdict.source, verdict.noise) not in shown
        ]
        return expected.expected_tables(self._manifest, compared)

    def _details(self) -> Iterator[Section]:
        """The sections that only the whole report has room for."""
        times = (charts.time_figure(scores, scores.middle_level) for scores in self._scenarios)
        previews = chosen.unasked_figures(self._run)
        exhibits = (exhibit_block(self._manifest, each) for each in self._manifest.exhibits)
        items = (chosen.item_table(scores, self._verdicts) for scores in self._scenarios)
        yield Section("Quality against time", first(_MOST_EXTRAS, times), typeset=True)
        yield Section("What the denoisers did", first(_MOST_EXTRAS, previews), typeset=True)
        yield Section("Inside the denoisers", self._kept(first(_MOST_CHARTS, exhibits)))
        yield Section("Scores by item", self._kept(items), typeset=True)

    def _kept(self, blocks: Iterable[Block | None]) -> list[Block]:
        return list(within(self._limits, blocks))

    def _drawn(self, figures: Iterable[Figure | None]) -> Sequence[Block]:
        return [] if self._is_brief else first(_MOST_CHARTS, figures)

    def _context(self, scores: Scores) -> list[ExpectedValue]:
        """The values from elsewhere that are drawn beside the ranking metric."""
        return [each for each in self._on(scores, scores.ranking) if _is_context(each)]

    def _quoted(self, scores: Scores, standing: Standing) -> list[ExpectedValue]:
        """The values of denoisers that were not run, which get rows of their own."""
        return [each for each in self._on(scores, standing) if self._is_quoted(each)]

    def _is_quoted(self, verdict: ExpectedValue) -> bool:
        return _is_context(verdict) and verdict.entry.denoiser not in self._measured

    def _on(self, scores: Scores, standing: Standing) -> list[ExpectedValue]:
        place = scores.source.name, scores.noise, standing.metric.name
        return [each for each in self._verdicts if (each.source, each.noise, each.metric) == place]


def _is_context(verdict: ExpectedValue) -> bool:
    """Whether it is an average score from elsewhere, and not an item's score or a gap."""
    entry = verdict.entry
    return verdict.outcome is Outcome.CONTEXT and entry.item is None and not entry.gap
