"""What a report says when its cases do not fill a grid, as after `merge`."""

import pytest

from denoisebench.report.markdown import to_markdown
from denoisebench.report.sections.outline import compose
from denoisebench.results.row import rows_of
from denoisebench.results.run import Run
from tests.report.runs import make_run, noisy_scores


def without(rows, *, items, repeats=1, **more):
    run = make_run(noisy_scores({"a": 30, "b": 35}, items=items, repeats=repeats), **more)
    return compose(Run(rows_of(run.results.query(f"not ({rows})"), run.manifest), run.manifest))


def test_levels_with_different_items_are_owned_up_to_everywhere():
    report = {"tables": [{"caption": "Mine"}]}
    document = without("level == 25 and item > 'item3'", items=9, report=report)
    note = "The levels of photos have different items: 9 at σ = 10 and 4 at σ = 25."
    assert note in document.sections[0].blocks[0].legend()
    assert note in document.figures[0].caption
    assert "Mean over 4 to 9 items, 1 noise draw each" in to_markdown(document)
    assert "beyond noise, over 4 to 9 of the 9 items." in to_markdown(document)


@pytest.mark.parametrize(
    ("rows", "finding", "coverage"),
    [
        ("level == 25 and item > 'item0'", "these 1 to 3 items", "1 to 3 items, 4 noise draws"),
        ("item == 'item0' and repeat > 1", "these 3 items", "3 items, 2 to 4 noise draws"),
    ],
)
def test_no_more_items_or_draws_are_claimed_than_were_scored(rows, finding, coverage):
    text = to_markdown(without(rows, items=3, repeats=4))
    assert f"The lead is beyond noise on {finding}." in text
    assert f"Mean over {coverage} each" in text


def test_a_finding_names_those_that_lack_cases():
    text = to_markdown(without("method == 'b' and item == 'item0'", items=8))
    assert "Not ranked, for lack of cases that others have: b." in text
