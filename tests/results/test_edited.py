"""`results.csv` as people edit it: read as it was, or refused with the row."""

import shutil

import pandas as pd
import pytest

import denoisebench
from denoisebench import InputError
from denoisebench.runner import save
from tests.report.runs import make_run, noisy_scores


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    run = make_run(noisy_scores({"a": 30, "b": 31}, items=2))
    save(run, folder := tmp_path_factory.mktemp("stored") / "run", [])
    return folder


def edited(stored, tmp_path, edit):
    path = shutil.copytree(stored, tmp_path / "run") / "results.csv"
    path.write_text("\n".join(edit(path.read_text().splitlines())) + "\n", encoding="utf-8")
    return denoisebench.load(path.parent)


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [lines[0], *sorted(lines[1:], reverse=True)],
        lambda lines: ["\ufeff" + lines[0], *lines[1:], "", "," * lines[0].count(",")],
        lambda lines: [f"mine,{line},mine" for line in lines],
        lambda lines: [line.replace(",10,", ",1.00E+01,") for line in lines],
    ],
    ids=["sorted", "spreadsheet", "columns", "notation"],
)
def test_harmless_edits_change_nothing(stored, tmp_path, edit):
    expected = denoisebench.load(stored).results
    pd.testing.assert_frame_equal(edited(stored, tmp_path, edit).results, expected)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda lines: [*lines, lines[1].replace(",a,{", ",theirs,{")],
            "row 18 .* method 'theirs'",
        ),
        (lambda lines: [*lines, lines[1]], "row 18 repeats"),
        (lambda lines: lines[:-1], "15 rows, but the run had 16"),
        (lambda lines: [line.replace("item1", "1") for line in lines], "the item '1'"),
        (lambda lines: [line.replace(",25,", ",50,") for line in lines], "the level 50"),
        (lambda lines: [line.replace(",ok,", ",OK,") for line in lines], "row 2 .* status 'OK'"),
        (lambda lines: [line.replace(",", ";") for line in lines], "separated by commas"),
        (lambda lines: [lines[0], lines[1].replace(",ok,", ",ok,,"), *lines[2:]], "line 2"),
        (lambda lines: [f"{line},{line.rpartition(',')[2]}" for line in lines], "two columns"),
        (lambda lines: [lines[0], lines[1] + " dB", *lines[2:]], "row 2 .* not a number"),
    ],
)
def test_other_edits_are_refused(stored, tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        edited(stored, tmp_path, edit)
