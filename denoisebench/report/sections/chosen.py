"""The tables and figures that a suite's `report:` asks for, and those that it gets unasked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.scores import Scores
from denoisebench.report.document import Block, Figure, Statement, Table
from denoisebench.report.sections.comparison import UNASKED, comparison_figure, holds_crop
from denoisebench.report.sections.pivot import pivot_table
from denoisebench.report.sections.selection import Selection
from denoisebench.results.run import Run
from denoisebench.suite.contents import locate
from denoisebench.suite.report import TableSection

_MOST_COLUMNS = 36
_MOST_ITEMS = 24


def chosen_tables(
    run: Run, scenarios: Sequence[Scores], verdicts: Sequence[ExpectedValue]
) -> Iterator[Block | None]:
    """The suite's tables. One whose sources were all left out is None."""
    return (pivot_table(each, scenarios, verdicts) for each in run.manifest.report.tables)


def untabled(run: Run, scenarios: Sequence[Scores]) -> list[Scores]:
    """The scenarios that none of the suite's tables shows."""
    selections = (Selection(each, scenarios, []) for each in run.manifest.report.tables)
    shown = {point.scores for each in selections for point in each.points}
    return [scores for scores in scenarios if scores not in shown]


def chosen_figures(run: Run) -> Iterator[Block]:
    """The suite's visual comparisons."""
    previews, scenarios = {each.spot: each for each in run.previews}, run.contents.scenarios
    for number, section in enumerate(run.manifest.report.figures, 1):
        if (spot := locate(section, scenarios)) is None:  # Its source was left out.
            continue
        if spot in previews and holds_crop(previews[spot], section):
            yield comparison_figure(run, previews[spot], section)
        else:
            text = f"This run kept no such crop of {spot.item}; run the suite again to draw it."
            yield Statement(text, lead=f"Figure {section.label or number}")


def unasked_figures(run: Run) -> Iterator[Figure]:
    """The previews that are not among the suite's figures."""
    scenarios = run.contents.scenarios
    chosen = {locate(each, scenarios) for each in run.manifest.report.figures}
    return (
        comparison_figure(run, each, UNASKED) for each in run.previews if each.spot not in chosen
    )


def overview_table(scenarios: Sequence[Scores], verdicts: Sequence[ExpectedValue]) -> Block | None:
    """Every source, level and metric in one table, if that joins several and is not too wide."""
    joins_several = sum(len(each.standings) for each in scenarios) > 1
    if not joins_several or sum(len(each.levels) for each in scenarios) > _MOST_COLUMNS:
        return None
    table = pivot_table(TableSection(), scenarios, verdicts)
    return replace(table, title=f"All scores. {table.title}") if isinstance(table, Table) else None


def item_table(scores: Scores, verdicts: Sequence[ExpectedValue]) -> Block | None:
    """Items against denoisers by the ranking metric, for a few items whose names mean something."""
    if scores.source.synthetic or not 1 < len(scores.items) <= _MOST_ITEMS:
        return None
    rows = ["level", "item"] if len(scores.levels) > 1 else ["item"]
    layout = {"rows": rows, "columns": ["denoiser"], "metrics": [scores.ranking.metric.name]}
    return pivot_table(TableSection.model_validate(layout), [scores], verdicts)
