"""Rows, and the data frame that is made of them."""

import pandas as pd

from denoisebench.api.columns import COLUMNS
from denoisebench.results.row import Row, rows_of
from denoisebench.results.run import Run
from tests.report.runs import make_run


def test_a_row_begins_with_the_columns():
    assert Row._fields == (*COLUMNS, "scores", "swept")


def test_a_frame_gives_the_rows_that_give_it_again():
    run = make_run({"a": 30, "b": float("nan")}, swept=["denoiser.tau", "denoiser.mode"])
    run.rows[0].swept.update({"denoiser.tau": 2, "denoiser.mode": [1, 2]})
    assert run.results["denoiser.tau"].fillna(-1).tolist() == [2, -1, -1, -1]
    assert run.results["denoiser.mode"].tolist() == ["[1, 2]", "", "", ""]
    again = Run(rows_of(run.results, run.manifest), run.manifest)
    pd.testing.assert_frame_equal(again.results, run.results)
