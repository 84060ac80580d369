import numpy as np
import pytest

from denoisebench.analysis.expectations import Outcome, verdicts
from denoisebench.suite.schema import ProtocolSection
from tests.report.runs import make_run, spoil

SCORES = {"a": np.array([[[29.0, 31], [30, 30], [36, 36]], [[20, 20], [21, 21], [25, 25]]])}


def judged(*, protocol=None, **entry):
    run = make_run(
        SCORES, expect=[{"denoiser": "a", **entry}], protocol=protocol or ProtocolSection()
    )
    return verdicts(run)


@pytest.mark.parametrize(
    ("check", "value", "outcome"),
    [
        ("within", 32.5, Outcome.MET),
        ("within", 32.6, Outcome.MISSED),
        ("within", 31.4, Outcome.MISSED),
        ("at-least", 1, Outcome.MET),
        ("at-least", 32.5, Outcome.MET),
        ("at-least", 32.6, Outcome.MISSED),
        ("at-most", 99, Outcome.MET),
        ("at-most", 31.4, Outcome.MISSED),
        ("none", 99, Outcome.CONTEXT),
    ],
)
def test_each_check(check, value, outcome):
    (verdict,) = judged(level=10, value=value, tolerance=0.5, check=check)
    assert (verdict.measured, verdict.outcome) == (32, outcome)


def test_a_value_with_no_level_holds_at_every_level():
    found = [(each.level, each.outcome) for each in judged(value=32)]
    assert found == [(10, Outcome.MET), (25, Outcome.MISSED)]


def test_an_item_is_averaged_over_its_repeats():
    assert [each.measured for each in judged(item="item0", values={10: 0, 25: 0})] == [30, 20]


def test_the_protocol_chooses_the_average():
    assert judged(level=10, value=0, protocol=ProtocolSection(average="median"))[0].measured == 30


@pytest.mark.parametrize(
    "entry", [{"level": 50}, {"item": "other"}, {"source": "absent"}, {"denoiser": "absent"}]
)
def test_what_was_not_run_is_not_checked(entry):
    (verdict,) = judged(**{"level": 10, "value": 32} | entry)
    assert verdict.outcome is Outcome.NOT_CHECKED
    assert [verdict.reason] == list(entry)


def test_the_only_source_may_have_been_left_out():
    left_out = [{"kind": "source", "label": "set12", "reason": "No data."}]
    run = make_run(SCORES, sources=(), left_out=left_out, expect=[{"denoiser": "a", "value": 1}])
    assert [(each.source, each.outcome) for each in verdicts(run)] == [("set12", "not checked")] * 2


@pytest.mark.parametrize("status", ["failed", "timeout", "skipped"])
def test_an_average_that_lacks_cases_meets_nothing(status):
    expect = [{"denoiser": "a", "value": 0, "check": "at-least"}]
    run = make_run({**SCORES, "b": 1}, expect=expect)
    spoil(run, "method == 'a' and level == 10 and item == 'item0'", status, "why")
    assert [each.outcome for each in verdicts(run)] == [Outcome.NOT_CHECKED, Outcome.MET]


def test_an_infinite_score_is_at_least_anything_but_within_nothing():
    expect = [{"denoiser": "a", "value": 50, "check": check} for check in ("at-least", "within")]
    run = make_run({"a": np.inf}, levels=[0], expect=expect)
    assert [each.outcome for each in verdicts(run)] == [Outcome.MET, Outcome.MISSED]
