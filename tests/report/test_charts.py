import numpy as np
import pytest

from denoisebench.report.markdown import to_markdown
from denoisebench.report.sections.outline import compose
from denoisebench.report.sections.wording import metric_title
from denoisebench.report.ticks import _spaced
from tests.report.runs import MSE, PSNR, editing, make_run, noisy_scores

ITEMS = np.arange(8.0)[:, None]


def figure(run, name):
    return next(each for each in compose(run).figures if each.name.startswith(name))


def drawn(run, name):
    return {series.label: series for series in figure(run, name).content.series}


def sweep(records, label, name, values):
    for record, value in zip(records, values, strict=True):
        assert record.name == f"{label} ({name}={value})"
        record.swept = {name: value}


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("psnr", "PSNR"),
        ("psnr-y", "PSNR-Y"),
        ("ms-ssim", "MS-SSIM"),
        ("snr-gain", "SNR gain"),
        ("maestro", "maestro"),
    ],
)
def test_abbreviations_are_in_capitals(name, title):
    assert metric_title(PSNR.model_copy(update={"name": name})) == title


def test_a_method_far_behind_gets_its_own_panel_and_ticks_are_at_the_levels():
    run = make_run(noisy_scores({"none": 20, "a": 30, "b": 30.2, "c": 29}), levels=[25, 10])
    for kind in ("level", "difference", "time"):
        assert [name for name, each in drawn(run, kind).items() if each.is_apart] == ["none"]
    assert figure(run, "level").content.x.ticks == [10, 25]
    assert figure(run, "level").content.y.label == "PSNR (dB)"


def test_a_paired_difference_shows_what_the_spread_of_items_hides():
    run = make_run(noisy_scores({"a": 30, "b": 30.2}))
    assert drawn(run, "level")["a"].low is None
    a, b = drawn(run, "difference").values()
    assert (a.label, b.kind) == ("a", "limit")
    assert a.y == pytest.approx(-0.2, abs=0.05)
    assert (a.high < -0.1).all()


def test_errors_that_span_decades_are_compared_by_their_ratio():
    errors = np.array([1e-6, 1])[:, None, None] * (1 + ITEMS)
    run = make_run({"a": errors, "b": 2 * errors}, metric=MSE)
    assert drawn(run, "difference")["b"].y == pytest.approx(10 * np.log10(2))


def test_a_swept_source_has_a_table_and_a_plot_of_the_gap():
    run = make_run(
        {"best": 5 + ITEMS, "b": ITEMS},
        sources=["s (q=0.5)", "s (q=0.01)"],
        levels=[25],
        optimal="best",
    )
    sweep(run.manifest.sources, "s", "q", [0.5, 0.01])
    with editing(run) as results:
        results.loc[results.eval("source == 's (q=0.5)' and method == 'b'"), "psnr"] += 4
    text = to_markdown(compose(run))
    assert "s: gap to best (dB) at σ = 25, by q\n\n| denoiser | q = 0.5 | q = 0.01 |" in text
    assert "| b | 1.00 ±0.00 | 5.00 ±0.00 |" in text
    line = drawn(run, "sweep-gap")["b"]
    assert (line.x.tolist(), line.y.tolist()) == ([0.01, 0.5], [5, 1])
    assert figure(run, "sweep-gap").content.x.log


def test_a_swept_denoiser_is_one_line_beside_the_others():
    run = make_run({"tv (mode=x)": 30 + ITEMS, "tv (mode=y)": 31 + ITEMS, "b": 29 + ITEMS})
    sweep(run.manifest.methods[:2], "tv", "mode", "xy")
    lines = drawn(run, "sweep mode")
    assert (lines["tv"].y.tolist(), lines["b"].kind) == ([33.5, 34.5], "constant")
    assert figure(run, "sweep mode").content.x.names == ["x", "y"]


def test_tick_labels_never_touch():
    assert _spaced(["0.01", "0.02", "5"], [0, 1, 30]) == ["0.01", "", "5"]
