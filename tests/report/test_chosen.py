"""The tables and figures that a suite's `report` section asks for."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

import denoisebench
from denoisebench import InputError
from denoisebench.plan.opening import open_plan
from denoisebench.report.latex import latex_files
from denoisebench.report.markdown import to_markdown
from denoisebench.report.sections.outline import compose
from denoisebench.report.writers import ReportWriter
from tests.gate.bench import cli
from tests.report.runs import MSE, PSNR, editing, make_preview, make_run, noisy_scores, spoil
from tests.report.test_terminal import printed

ITEMS = np.arange(8.0)[:, None]
SCORES = {"a": 30 + ITEMS, "b": 31 + ITEMS, "c": 29 + ITEMS}
SUITE = {
    "sources": [{"use": "samples", "with": {"items": ["coins", "text"]}}],
    "noise": {"sigma255": [15, 25]},
    "denoisers": ["identity"],
    "metrics": ["psnr"],
}


def table(run):
    return to_markdown(compose(run)).partition("## Findings")[0]


def with_table(section, scores=SCORES, **more):
    """PSNR, and an error that ranks the other way round."""
    run = make_run(scores, report={"tables": [section], "names": {"b": "Ours"}}, **more)
    with editing(run) as results:
        run.manifest.metrics = [PSNR, MSE]
        results["mse"] = results["psnr"] / 100
    return run


def test_each_metric_of_a_cell_has_its_own_best_and_second():
    facts = {"size": {"b": "1 M"}}
    section = {"levels": [25], "digits": {"mse": 3}, "facts": facts, "time": True}
    text = table(with_table(section, sources=["x", "y"]))
    assert "| denoiser | x | y | size | time |" in text
    assert "| a | *33.50* / *0.335* | *33.50* / *0.335* | – | 10 ms |" in text
    assert "| Ours | **34.50** / 0.345 | **34.50** / 0.345 | 1 M | 20 ms |" in text
    assert "| c | 32.50 / **0.325** |" in text


def test_the_suite_chooses_the_rows_and_scores_that_read_the_same_share_a_place():
    section = {"denoisers": ["c", "b", "a"], "metrics": "psnr", "digits": {"psnr": 1}}
    text = table(with_table(section, {"a": 30.01, "b": 30.02, "c": 29, "hidden": 40}))
    assert re.findall(r"^\| (\w+) \| (\S+) ", text, re.M)[1:] == [
        ("c", "29.0"),
        ("Ours", "**30.0**"),
        ("a", "**30.0**"),
    ]


def test_items_stand_against_denoisers_with_their_average_last():
    text = table(with_table({"rows": "item", "levels": 10, "metrics": "psnr"}))
    assert "| item | a | Ours | c |" in text
    assert "| item7 | *37.00* | **38.00** | 36.00 |\n| average | *33.50* | **34.50** |" in text


def test_a_failure_is_never_ranked():
    run = with_table({"metrics": "psnr", "intervals": True})
    spoil(run, "method == 'b' and level == 10 and item == 'item0'", "failed", "it broke")
    assert "| Ours (not ranked) | failed | 34.50 ±2.05 |" in table(run)
    assert "| a | **33.50** ±2.05 | **33.50** ±2.05 |" in table(run)


def test_only_the_item_that_failed_is_called_failed():
    run = with_table({"rows": "item", "levels": 10, "metrics": "psnr"})
    spoil(run, "method == 'b' and level == 10 and item == 'item6'", "failed", "it broke")
    assert (
        "| item6 | **36.00** | failed | 35.00 |\n| item7 | **37.00** | 38.00 | 36.00 |\n"
        "| average | **33.50** | failed |"
    ) in table(run)


def test_a_time_on_fewer_cases_than_the_others_is_marked():
    run = with_table({"metrics": "psnr", "levels": 10, "time": True}, sources=["x", "y"])
    spoil(run, "method == 'b' and source == 'y'", "skipped", "gray only")
    assert "| skipped | 20 ms ‡ |" in table(run)
    assert "| 10 ms |" in table(run)


@pytest.mark.parametrize("levels", [[25], [10, 25]])
def test_a_value_with_no_level_is_a_limit_only_among_several_levels(levels):
    quoted = {"denoiser": "theirs", "value": 36, "check": "none"}
    text = to_markdown(compose(with_table({"metrics": "psnr"}, levels=levels, expect=[quoted])))
    is_score = len(levels) == 1
    assert ("| theirs (quoted) | **36.00** |" in text) == is_score
    assert ("better one is quoted for theirs" in text) == is_score
    assert ("is a limit, and is not ranked" in text) != is_score


def test_a_quoted_value_stays_in_its_cell_and_is_never_outranked_in_silence():
    quoted = {"denoiser": "theirs", "source": "y", "values": {25: 36}, "check": "none"}
    run = with_table({"metrics": "psnr"}, sources=["x", "y"], expect=[quoted | {"citation": "Doe"}])
    assert "| theirs (quoted) | – | – | – | **36.00** |" in table(run)
    assert "| Ours | **34.50** | **34.50** | **34.50** | *34.50* |" in table(run)
    assert "not measured here: theirs (Doe)." in table(run)
    x, y = compose(run).sections[1].blocks[:2]
    assert ["better one is quoted for theirs" in each.text for each in (x, y)] == [False, True]


def test_expected_values_get_a_row_below_the_measured_one():
    expect = [{"denoiser": "a", "values": {10: 33.5, 25: 40}, "citation": "Doe"}]
    run = with_table({"metrics": "psnr", "expected": "printed"}, expect=expect)
    assert "| a | *33.50* | *33.50* |\n| printed | 33.50 | 40.00 **missed** |\n| Ours" in table(run)
    assert printed(run).count("33.50") == 3  # The terminal has no second table of them.


def test_a_source_that_was_left_out_takes_one_line():
    run = make_run(
        SCORES,
        left_out=[{"kind": "source", "label": "set12", "reason": "It is not here."}],
        expect=[{"denoiser": "a", "source": "set12", "values": {10: 1, 25: 2}}],
        report={"tables": [{"sources": ["set12"]}]},
    )
    assert [line for line in printed(run).splitlines() if "set12" in line or "check" in line] == [
        "Left out: the source set12, with its 2 expected values. It is not here."
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_fits_a_two_column_paper(tmp_path):
    scores = noisy_scores({"a": 30, "b": 31, "100% & more": 29}, levels=3)
    tables = [{"label": "tab:wide", "time": True}, {"sources": "x", "levels": 15}]
    previews = [make_preview((9, 14, 3), scores, source="x")]
    run = with_table({}, scores, levels=[15, 25, 50], sources=list("xyz"), previews=previews)
    unchosen = compose(make_run(scores, levels=[1, 2, 3], sources=list("vwxyz")))
    (tmp_path / "plain.tex").write_text(latex_files(unchosen)["tables.tex"])
    run.manifest.report = run.manifest.report.model_validate({"tables": tables})
    ReportWriter().denoisebench_report(run, tmp_path)
    text = (tmp_path / "tables.tex").read_text()
    assert re.findall(r"\\begin\{(table\*?)\}", text) == ["table*", "table"]
    assert r"\underline{" in (tmp_path / "latex/table-wide.tex").read_text()
    (tmp_path / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\input{tables}\input{plain}\input{figures}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout
    assert r"\newlabel{tab:wide}" in (tmp_path / "paper.aux").read_text()


def test_long_headings_wrap_only_in_a_table_that_would_be_scaled_down():
    scores = {f"method {n} [with a long name]": 30 + n for n in range(6)}
    for shown, wraps in ((list(scores), True), (list(scores)[:2], False)):
        section = {"columns": "denoiser", "denoisers": shown, "metrics": "psnr"}
        text = latex_files(compose(with_table(section, scores)))["tables.tex"]
        assert (r"{@{}r@{}}method 1\\{}" in text) == wraps


def test_the_suite_gives_plots_their_captions_and_labels():
    plots = [
        {"kind": "difference", "source": "y", "caption": "Gain in %", "label": "fig:gain"},
        {"kind": "time", "level": 10},
        {"kind": "gap", "label": "fig:gap"},
    ]
    run = make_run(noisy_scores({"a": 30, "b": 31}), sources=["x", "y"], report={"plots": plots})
    with editing(run) as results:
        results.loc[results.eval("source == 'y' and method == 'a'"), "psnr"] -= 1
    gain, time, gap = (document := compose(run)).sections[0].blocks
    assert gain.content.series[0].y == pytest.approx(-2, abs=0.1)
    assert time.caption == "x: PSNR (dB) at σ = 10, against time."
    assert "needs scores at two levels, and an optimal denoiser" in gap.text
    files = latex_files(document)
    assert files["figures.tex"].count(r"\caption") == 2
    caption = r"\caption{Gain in \%. Bars are paired 95\% intervals.}\label{fig:gain}"
    assert caption in files["latex/figure-gain.tex"]


def test_a_comparison_shows_the_chosen_crop_and_its_score(tmp_path):
    for left in (40, 60):  # The second run finds the first's crop in the cache.
        crop = {"left": left, "top": 10, "width": 30, "height": 20}
        suite = SUITE | {"report": {"figures": [{"item": "text", "level": 15, "crop": crop}]}}
        denoisebench.run(suite, jobs=1, out=tmp_path, figures=False)
    run = denoisebench.load(tmp_path)
    crops = compose(run).figures[0].content
    given = next(i for i in denoisebench.noisy_inputs(SUITE) if (i.item, i.level) == ("text", 15))
    height, width = given.noisy.shape
    assert np.array_equal(crops.tiles[2].image, given.noisy.clip(0, 1)[10:30, 60:90])
    assert crops.overview.box == (60 / width, 10 / height, 30 / width, 20 / height)
    score = run.results.query("item == 'text' and level == 15").psnr.item()
    assert crops.tiles[2].score == f"{score:.2f} dB"

    (tmp_path / "new.yaml").write_text("report: {names: {identity: Input}, figures: [{level: 15}]}")
    assert cli("report", str(tmp_path), "--suite", str(tmp_path / "new.yaml")).exit_code == 0
    summary = (tmp_path / "summary.md").read_text(encoding="utf-8")
    assert "| Input |" in summary
    assert "kept no such crop of coins" in summary


def test_a_signal_is_shown_where_it_moves(tmp_path):
    np.save(tmp_path / "step.npy", np.repeat([0.0, 5.0], [1700, 1300]))
    source = {"use": "files", "with": {"path": str(tmp_path / "step.npy")}}
    suite = SUITE | {"sources": [source], "noise": {"sigma": 0.1}, "metrics": ["mse"]}
    traces = compose(denoisebench.run(suite, jobs=1)).figures[-1].content
    assert traces.start + np.argmax(traces.clean) == 1700


def test_twelve_bits_in_sixteen_are_brightened_and_remarked_on(tmp_path):
    ramp = np.linspace(0, 4095, 32 * 32).reshape(32, 32).astype(np.uint16)
    Image.fromarray(ramp).save(tmp_path / "ramp.png")
    for options, is_dim in (({}, True), ({"data_range": [0, 4095]}, False)):
        source = {"use": "files", "with": {"path": str(tmp_path / "ramp.png"), **options}}
        document = compose(denoisebench.run(SUITE | {"sources": [source]}, jobs=1))
        assert document.figures[-1].content.tiles[0].image.max() == pytest.approx(1, abs=0.01)
        assert ("darkest tenth" in to_markdown(document)) == is_dim


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"names": {"identiy": "x"}}, "did you mean 'identity'"),
        ({"tables": [{"levels": [50]}]}, "no level 50"),
        ({"tables": [{"rows": ["identity"]}]}, "list it under `denoisers`"),
        ({"tables": [{"items": ["coins"]}]}, "needs `item`"),
        ({"tables": [{"columns": "denoiser", "time": True}]}, "must name `denoiser`"),
        ({"tables": [{"label": "a}"}]}, "label"),
        ({"tables": [{"label": "a"}], "figures": [{"label": "a"}]}, "given twice"),
        ({"plots": [{"kind": "level", "source": "sample"}]}, "did you mean 'samples'"),
        ({"plots": [{"kind": "level", "level": 15}]}, "takes no `level`"),
        ({"plots": [{"kind": "time", "parameter": "q"}]}, "takes no `parameter`"),
        ({"figures": [{"crop": {"left": 380, "top": 0, "width": 9, "height": 9}}]}, "384 wide"),
    ],
)
def test_a_bad_report_section_is_refused_before_any_work(report, message):
    with pytest.raises(InputError, match=message), open_plan(SUITE | {"report": report}):
        pass


def test_a_quoted_value_must_name_one_of_several_sources():
    sources = [SUITE["sources"][0] | {"label": label} for label in "xy"]
    suite = SUITE | {"sources": sources, "expect": [{"denoiser": "z", "value": 1, "check": "none"}]}
    with pytest.raises(InputError, match="'source' is needed"), open_plan(suite):
        pass
