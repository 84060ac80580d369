import json

import numpy as np
import pytest

from denoisebench.report.markdown import to_markdown
from denoisebench.report.sections.outline import compose
from denoisebench.report.sections.wording import score
from denoisebench.results.manifest import BoundRecord
from denoisebench.suite.schema import ProtocolSection
from tests.report.runs import MSE, editing, make_run, noisy_scores, spoil

ITEMS = np.arange(8.0)[:, None]
WOBBLE = np.array([0.1, -0.1] * 4)[:, None]


def summary(run):
    return to_markdown(compose(run))


def finding(run):
    return compose(run).sections[0].blocks[0].text


def chart(run, name):
    return next(each.content for each in compose(run).figures if each.name.startswith(name))


def test_the_finding_names_the_winner_and_the_margin():
    run = make_run({"a": 30 + ITEMS, "b": 31 + ITEMS + WOBBLE}, levels=[25])
    assert finding(run) == (
        "b has the best PSNR, ahead of a by 1.00 dB (95% interval 0.91 to 1.09). "
        "The lead is beyond noise."
    )
    assert "| b | **34.50** ±2.03 |" in summary(run)


def test_a_lead_within_noise_is_a_marked_tie():
    run = make_run({"a": 30 + ITEMS, "b": 30.05 + ITEMS + WOBBLE, "c": 20 + ITEMS}, levels=[25])
    assert finding(run).endswith("within noise: a paired test ties it with a.")
    assert [line[:3] for line in summary(run).splitlines() if "† |" in line] == ["| a"]


def test_a_tie_at_one_level_alone_says_so():
    near, far = ITEMS - 0.05 + WOBBLE, ITEMS - 3 + WOBBLE
    run = make_run({"a": ITEMS, "b": near, "c": np.stack([far, near])})
    assert finding(run).endswith("ties it with b, and at σ = 25 with c.")


def test_an_interval_is_widened_for_the_levels_and_agrees_with_its_verdict():
    wobbles = np.random.default_rng(0).normal(0, 0.1, (7, 8, 1))
    wobbles -= wobbles.mean(axis=1, keepdims=True)
    wobbles[0] = WOBBLE

    def said(lead):
        ahead = np.array([lead, *[0.01] * 6])[:, None, None]
        return finding(make_run({"a": ITEMS, "b": ITEMS + ahead + wobbles}, levels=range(1, 8)))

    assert "within noise" in said(0.1)  # Alone, its interval would be 0.01 to 0.19.
    assert "(99% interval 0.87 to 1.13). The lead is beyond noise." in said(1)


def test_no_interval_clears_zero_beside_a_tie():
    erratic = {"a": ITEMS + 1 + WOBBLE, "b": ITEMS, "c": ITEMS - 0.1 + 50 * WOBBLE}
    assert finding(make_run(erratic, levels=[25])).endswith(
        "ahead of b by 1.00 dB. The lead is within noise: a paired test ties it with c."
    )
    assert finding(make_run({"a": ITEMS + 0.001, "b": ITEMS}, levels=[25])).endswith(
        "ahead of b by 0.001 dB. A lead of under 0.005 dB counts as a tie."
    )


def test_winners_differ_by_level_and_lower_can_be_better():
    by_level = np.array([1.0, 3.0])[:, None, None]
    text = finding(make_run({"a": by_level + ITEMS, "b": 2 + ITEMS}, metric=MSE))
    assert "a has the best MSE at σ = 10, ahead of b by 1 " in text
    assert "b has the best MSE at σ = 25, ahead of a by 1 " in text


def test_a_win_that_noise_decides_is_not_announced_beside_a_clear_one():
    lead = np.array([1.0, -0.01])[:, None, None]
    assert finding(make_run({"a": ITEMS + lead + WOBBLE, "b": ITEMS})).endswith(
        "The lead is beyond noise. The best scores are tied at σ = 25."
    )


def test_scores_that_differ_by_rounding_share_the_win():
    run = make_run({"a": 30 + ITEMS, "b": 30 + ITEMS + 1e-13})
    assert finding(run) == "a and b share the best PSNR at every noise level."


@pytest.mark.parametrize(
    ("items", "repeats", "said"),
    [
        (8, 2, "95% interval across items"),
        (2, 3, "covers the noise only, not the choice of items"),
        (2, 3, "beyond noise on these 2 items"),
        (1, 1, "too few cases to tell"),
    ],
)
def test_the_report_says_what_its_intervals_cover(items, repeats, said):
    assert said in summary(make_run(noisy_scores({"a": 30, "b": 33}, items=items, repeats=repeats)))


@pytest.mark.parametrize("status", ["failed", "timeout"])
def test_one_failure_unranks_a_denoiser_and_leaves_no_average(status):
    run = make_run({"a": 30 + ITEMS, "b": 29 + ITEMS, "flaky": 40 + ITEMS})
    spoil(run, "method == 'flaky' and level == 10 and item == 'item3'", status, "it broke")
    assert finding(run).startswith("a has the best PSNR at every noise level")
    assert "| flaky (not ranked) | failed | 43.50 ±2.05 |" in summary(run)
    assert "flaky, in 1 case (photos, item3, σ = 10): it broke" in summary(run)


def test_skipping_hard_items_wins_nothing():
    run = make_run({"a": 30 + ITEMS, "b": 29 + ITEMS, "picky": 29 + ITEMS, "none": 0})
    spoil(run, "method == 'picky' and item < 'item4'", "skipped", "gray only")
    spoil(run, "method == 'none'", "skipped", "no model")
    assert finding(run).startswith("a has the best")
    assert "| picky | 34.50 ±2.05 ‡ |" in summary(run)
    assert "| none | skipped | skipped |" in summary(run)


def test_an_item_that_the_metric_skipped_for_all_is_counted_out():
    missing = np.where(ITEMS == 0, np.nan, ITEMS)
    run = make_run({"a": 30 + missing, "b": 29 + missing})
    assert "| a | **34.00** " in summary(run)
    assert "the 7 of 8 items with a score" in summary(run)


def test_denoisers_skipped_for_one_reason_share_a_line():
    run = make_run({"a": ITEMS, "b": ITEMS, "c": ITEMS})
    for name in "ab":
        spoil(run, f"method == '{name}'", "skipped", f"{name} takes signals")
    assert "a and b, in 32 cases (photos): takes signals" in summary(run)


def test_an_infinite_score_wins_untested():
    run = make_run({"a": np.inf + ITEMS, "b": 29 + ITEMS})
    assert "| a | **∞** | **∞** |" in summary(run)
    assert "untested" in finding(run)


def test_the_gap_to_the_optimum_is_paired():
    run = make_run({"best": 5 + ITEMS, "b": 4.5 + ITEMS + WOBBLE}, optimal="best")
    assert "| b | 0.50 ±0.09 | 0.50 ±0.09 |" in summary(run)


def test_the_gap_allows_for_the_monte_carlo_error_of_the_optimum():
    excesses = [("best", "photos", "gaussian", 25, 0.01)]
    run = make_run({"best": 5 + ITEMS, "b": 4.5 + ITEMS}, optimal="best", excesses=excesses)
    assert "| b | 0.50 ±0.00 | 0.50 ±0.04 |" in summary(run)
    assert "1.00% of its MSE is Monte Carlo error" in summary(run)


def test_a_gap_can_be_expected():
    expect = [{"denoiser": name, "gap": True, "value": 0.5, "level": 10} for name in ("b", "best")]
    run = make_run({"best": 5 + ITEMS, "b": 4.5 + ITEMS}, optimal="best", expect=expect)
    assert "1 met, 1 not checked" in summary(run)
    assert "the gap to the optimum as measured" in summary(run)


def test_an_expected_gap_is_never_shown_as_a_score():
    expect = [{"denoiser": n, "gap": True, "value": 77, "check": "none"} for n in ("b", "theirs")]
    scores, report = {"best": 5 + ITEMS, "b": 4.5 + ITEMS}, {"tables": [{"expected": "paper"}]}
    document = compose(make_run(scores, optimal="best", expect=expect, report=report))
    showing = [section.title for section in document.sections if "77." in repr(section)]
    assert showing == ["Measured against expected values"]


def test_the_gap_is_in_decibels_when_the_metric_is_an_error():
    run = make_run({"best": 1 + ITEMS, "b": 2 + 2 * ITEMS}, optimal="best", metric=MSE)
    assert "gap to best (dB)" in summary(run)
    assert "| b | 3.01 ±0.00 |" in summary(run)


def test_there_is_no_gap_to_a_skipped_optimum():
    run = make_run({"best": 5 + ITEMS, "b": ITEMS}, optimal="best")
    spoil(run, "method == 'best'", "skipped", "no model")
    assert "Gap" not in summary(run)


def test_an_oracle_is_marked_wherever_it_is_tabulated_or_drawn():
    run = make_run(
        noisy_scores({"best": 31, "peek": 30}),
        optimal="best",
        tuning={"peek": "oracle"},
        expect=[{"denoiser": "peek", "value": 30}],
    )
    with editing(run) as results:
        results["params"] = '{"tau": 1.5}'
    lines = [line for line in summary(run).splitlines() if line.startswith("|") and "peek" in line]
    assert len(lines) == 5
    assert all("peek (oracle)" in line for line in lines)
    for figure in compose(run).figures:
        assert "peek (oracle)" in [series.label for series in figure.content.series]


def test_tuned_values_and_bounds_are_shown():
    run = make_run({"tv": ITEMS}, tuning={"tv": "held-out"})
    with editing(run) as rows:
        taus = np.where(rows["level"] == 10, 0.001, np.where(rows["item"] < "item4", 0.12345, 0.2))
        rows["params"] = [json.dumps({"tau": tau, "mode": "soft"}) for tau in taus]
    run.manifest.bounds.append(BoundRecord("tv", "photos", "gaussian", 10, "tau"))
    assert "| tv | tau | 0.001 § | 0.123 to 0.2 |" in summary(run)
    assert "| tv | mode | soft | soft |" in summary(run)


def test_measured_values_stand_beside_expected_ones():
    entries = [("printed", "none"), ("a", "at-least")]
    expect = [
        {"denoiser": name, "item": "item1", "values": {10: 30.5, 25: 32}, "check": check}
        for name, check in entries
    ]
    text = summary(make_run({"a": 30 + ITEMS}, expect=expect))
    assert "| item1 | σ = 10 | (30.50) | 31.00 (30.50) met |" in text
    assert "| item1 | σ = 25 | (32.00) | 31.00 (32.00) **missed** |" in text
    assert "**Expected values**: 1 met, 1 missed." in text


def test_context_is_a_row_and_a_line_or_marks():
    expect = [
        {"denoiser": "q0", "value": 0.1, "check": "none", "citation": "Theorem 1"},
        {"denoiser": "theirs", "values": {1e-6: 0.2}, "check": "none"},
    ]
    scores = {"a": np.array([0.11, 3.0])[:, None, None]}
    run = make_run(scores, levels=[1e-6, 0.1], metric=MSE, expect=expect)
    drawn = chart(run, "level")
    assert [series.kind for series in drawn.series] == ["measured", "limit", "reference"]
    assert drawn.x.log
    assert drawn.y.log
    assert "| theirs (quoted) | 0.2000 | – |" in summary(run)
    assert "Theorem 1" in summary(run)
    assert "Expected values" not in summary(run)


def test_what_was_left_out_or_reused_is_among_the_findings():
    left_out = [{"kind": "source", "label": "set12", "reason": "Set DENOISEBENCH_DATA."}]
    answer = summary(make_run({"a": ITEMS}, left_out=left_out, reused=5)).split("## Scores")[0]
    assert "Set DENOISEBENCH_DATA." in answer
    assert "16 ok; 5 reused" in answer


def test_a_huge_table_is_cut_and_says_so():
    run = make_run(dict.fromkeys(map(str, range(300)), 1.0), levels=range(1, 51))
    assert len(summary(run).splitlines()) < 600
    assert "more than fits here" in summary(run)


def test_only_the_first_sources_are_drawn_and_a_caption_says_so():
    run = make_run({"a": ITEMS}, sources=[f"s{index}" for index in range(13)])
    assert ["Only the first 12" in each.caption for each in compose(run).figures] == [
        *[False] * 11,
        True,
    ]


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (-0.001, "dB", "0.00"),
        (-np.inf, "dB", "−∞"),
        (0.98361, "", "0.9836"),
        (0.0012346, "", "0.001235"),
        (1.0113e-13, "", "1.011e-13"),
        (123456.0, "", "1.235e5"),
        (0.0, "", "0"),
    ],
)
def test_number_formats(value, unit, text):
    assert score(value, unit) == text


def test_a_win_by_one_exact_item_comes_with_a_warning():
    lucky = np.where(ITEMS == 0, np.inf, 5.0)
    assert "an infinite score decides" in finding(make_run({"a": 30 + ITEMS, "b": lucky}))
    assert "Beware" not in finding(make_run({"a": 30 + ITEMS, "b": np.inf + ITEMS}))


def test_a_lead_in_medians_is_named_as_the_median_difference():
    run = make_run({"a": 30 + ITEMS, "b": 31 + ITEMS}, protocol=ProtocolSection(average="median"))
    assert "ahead of a by a median of 1.00 dB" in finding(run)


@pytest.mark.parametrize(
    ("check", "value", "words"),
    [("at-least", 31, "must reach"), ("at-most", 29, "must not exceed")],
)
def test_a_tolerance_of_zero_reads_as_a_plain_bound(check, value, words):
    expect = [{"denoiser": "a", "level": 10, "value": value, "tolerance": 0, "check": check}]
    text = summary(make_run({"a": 30.0}, expect=expect))
    assert f"but it {words} the expected value" in text
    assert f"a {words} the expected value" in text
