import math

import pytest

from denoisebench import InputError
from denoisebench.gate.comparison import compare
from denoisebench.gate.snapshot import snapshot_of
from denoisebench.gate.verdict import FindingKind
from denoisebench.results.manifest import LeftOut
from denoisebench.suite.gate import Gate
from tests.gate.bench import edited, gated, without

ONE = "method == 'smooth' and item == 'wide' and level == 25"


def judge(old, new):
    return compare(snapshot_of(old), snapshot_of(new))


def said(verdict, kind):
    return [str(finding) for finding in dict(verdict.sections()).get(kind, [])]


def test_a_run_passes_against_itself_in_any_order(run):
    verdict = judge(run, type(run)(run.rows[::-1], run.manifest))
    assert (verdict.exit_code, verdict.compared, verdict.findings) == (0, 12, [])


@pytest.mark.parametrize(("loss", "code"), [(0.1, 1), (0.05, 1), (0.005, 0), (1e-9, 0), (-1, 0)])
def test_default_tolerance_for_one_case(run, loss, code):
    assert judge(run, edited(run, ONE, psnr=lambda old: old - loss)).exit_code == code
    same_in_mse = edited(run, ONE, mse=lambda old: old * 10 ** (loss / 10))
    assert judge(run, same_in_mse).exit_code == code


def test_a_small_loss_everywhere_fails_on_the_mean(run):
    worse = said(judge(run, edited(run, psnr=lambda old: old - 0.015)), FindingKind.WORSE)
    assert len(worse) == 4
    assert all("mean of 3" in line for line in worse)


def test_gains_elsewhere_do_not_hide_a_loss(run):
    new = edited(edited(run, psnr=lambda old: old + 1), ONE, psnr=lambda old: old - 1.1)
    verdict = judge(run, new)
    assert verdict.exit_code == 1
    assert len(said(verdict, FindingKind.WORSE)) == 1
    assert said(verdict, FindingKind.BETTER)


def test_the_worst_case_comes_first(run):
    new = edited(edited(run, psnr=lambda old: old - 0.1), ONE, psnr=lambda old: old - 1)
    first = said(judge(run, new), FindingKind.WORSE)[0]
    assert first.startswith("smooth: pictures, wide, level 25, repeat 0: psnr fell by 1.1 dB")


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        ([{"metric": "psnr", "case": 0.2}], 0),
        ([{"metric": "psnr", "case": "1%"}], 0),
        ([{"metric": "psnr", "case": 0.2, "mean": 0.01}], 1),
        ([{"metric": "psnr", "mean": 0.2}], 1),
        ([{"metric": "mse", "case": 0.2}], 1),
        ([{"denoiser": "smooth", "case": 0.2}], 0),
        ([{"denoiser": "identity", "case": 0.2}], 1),
        ([{"denoiser": "smooth", "case": 0.01}, {"metric": "psnr", "case": 0.2}], 1),
        ([{"denoiser": "smooth", "case": 0.2}, {"metric": "psnr", "case": 0.01}], 0),
    ],
)
def test_tolerances_by_metric_and_denoiser(run, rules, code):
    new = gated(edited(run, ONE, psnr=lambda old: old - 0.1), tolerances=rules)
    verdict = judge(run, new)
    assert verdict.exit_code == code
    assert "gate: tolerances was []" in said(verdict, FindingKind.CHANGED)[0]


def test_a_misspelt_tolerance_is_refused(run):
    with pytest.raises(InputError, match="did you mean 'smooth'"):
        judge(run, gated(run, tolerances=[{"denoiser": "smoth", "case": 1}]))


@pytest.mark.parametrize("rule", [{}, {"case": -1}, {"case": "wide"}, {"case": math.nan}])
def test_a_bad_tolerance_is_refused(rule):
    with pytest.raises(ValueError, match=r"expected a number|give `case`"):
        Gate(tolerances=[rule])


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [(math.inf, math.inf, 0), (math.inf, 310, 0), (math.inf, 120, 1), (30, -math.inf, 1)],
)
def test_perfect_scores(run, old, new, code):
    assert judge(edited(run, ONE, psnr=old), edited(run, ONE, psnr=new)).exit_code == code


@pytest.mark.parametrize(
    ("old", "new", "code"), [(0, 1e-33, 0), (0, 1e-9, 1), (1, math.inf, 1), (math.inf, 1, 0)]
)
def test_extreme_errors(run, old, new, code):
    assert judge(edited(run, ONE, mse=old), edited(run, ONE, mse=new)).exit_code == code


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ("method == 'smooth'", "smooth: 6 cases"),
        ("item == 'wide'", "pictures, wide: 4 cases"),
        ("level == 10", "level 10: 6 cases"),
        (ONE, "smooth: pictures, wide, level 25, repeat 0: 1 case"),
    ],
)
def test_what_is_missing_fails_and_what_is_new_passes(run, rows, line):
    fewer = without(run, rows)
    lost, gained = judge(run, fewer), judge(fewer, run)
    assert (lost.exit_code, gained.exit_code) == (1, 0)
    assert said(lost, FindingKind.MISSING) == [f"{line} of the baseline not scored"]
    assert said(gained, FindingKind.NEW) == [f"{line} not in the baseline"]


def test_a_skipped_case_fails_with_its_reason(run):
    verdict = judge(run, edited(run, ONE, status="skipped", message="too wide"))
    assert verdict.exit_code == 1
    assert said(verdict, FindingKind.MISSING)[0].endswith("(skipped: too wide)")


def test_a_left_out_source_fails_with_its_reason(run):
    entry = LeftOut(kind="source", label="pictures", reason="offline")
    new = edited(without(run, "level > 0"), manifest=lambda m: m.left_out.append(entry))
    assert "left out: offline" in said(judge(run, new), FindingKind.MISSING)[1]


def test_a_nan_score_and_a_dropped_metric_fail(run):
    nan = judge(run, edited(run, ONE, psnr=math.nan))
    dropped = judge(run, edited(run, manifest=lambda m: m.metrics.pop()))
    assert (nan.exit_code, dropped.exit_code) == (1, 1)
    assert "psnr is empty or NaN" in said(nan, FindingKind.MISSING)[0]
    assert len(said(dropped, FindingKind.MISSING)) == 1


@pytest.mark.parametrize("status", ["failed", "timeout"])
def test_a_crash_fails_even_in_a_new_case(run, status):
    new = edited(run, ONE, status=status, message="boom")
    assert [finding.kind for finding in judge(run, new).findings] == [FindingKind.CRASHED]
    assert judge(without(run, ONE), new).exit_code == 3


def test_an_empty_run_fails_on_either_side(run):
    empty = edited(run, status="skipped")
    assert [judge(*pair).exit_code for pair in [(run, empty), (empty, run), (empty, empty)]] == [
        1
    ] * 3


def item(manifest):
    return manifest.sources[0].items["wide"]


def other_data(manifest, change):
    item(manifest).sha256 = "other"
    item(manifest).checksum *= 1 + change


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda m: setattr(m, "seed", 1), "seed was 0, and is now 1"),
        (lambda m: setattr(m.noises[0], "use", "poisson"), "noise.use"),
        (lambda m: setattr(m.noises[0], "blind", True), "noise.blind"),
        (lambda m: setattr(m, "protocol", type(m.protocol)(crop_border=2)), "protocol.crop_border"),
        (lambda m: m.metrics[0].params.update(peak=2), "metric psnr: parameter peak was unset"),
        (lambda m: setattr(m.sources[0], "data_range", (0, 2)), "pictures: data_range"),
        (lambda m: setattr(item(m), "shape", (24, 16)), "pictures, wide: the data had the shape"),
        (lambda m: other_data(m, 1e-8), "pictures, wide: the clean data changed"),
    ],
)
def test_another_experiment_is_not_comparable(run, change, named):
    verdict = judge(run, edited(run, manifest=change, psnr=lambda old: old + 1))
    assert verdict.exit_code == 4
    (finding,) = verdict.findings
    assert named in str(finding)


def test_other_noise_from_the_same_seed_names_numpy(run):
    new = edited(run, manifest=lambda m: m.versions.update(numpy="9.0"), noise_checksum=0.5)
    verdict = judge(run, new)
    assert verdict.exit_code == 4
    assert "and 5 other draws: the noise changed" in str(verdict.findings[0])
    assert str(verdict.findings[0]).endswith("to 9.0")
    assert judge(run, edited(run, sigma=lambda old: old * 1.001)).exit_code == 4


def test_another_machines_rounding_passes(run):
    def nudge(old):
        return old * (1 + 1e-12)

    new = edited(
        run, manifest=lambda m: other_data(m, 1e-13), sigma=nudge, noise_checksum=nudge, psnr=nudge
    )
    assert judge(run, new).findings == []


def test_changed_parameters_are_compared_and_shown(run):
    new = edited(run, manifest=lambda m: m.methods[1].params.update(share=0.4))
    verdict = judge(run, new)
    assert (verdict.exit_code, verdict.compared) == (0, 12)
    assert said(verdict, FindingKind.CHANGED) == [
        "smooth: parameter share was unset, and is now 0.4"
    ]


@pytest.mark.parametrize(
    ("old", "new", "gate", "code"),
    [
        (1, 9, {}, 0),
        (1, 3, {"slowdown": 2}, 1),
        (1, 1.5, {"slowdown": 2}, 0),
        (1e-4, 1e-3, {"slowdown": 2}, 0),
    ],
)
def test_time_is_gated_only_on_request(run, old, new, gate, code):
    assert (
        judge(edited(run, seconds=old), gated(edited(run, seconds=new), **gate)).exit_code == code
    )
