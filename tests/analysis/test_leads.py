import numpy as np
import pytest
from scipy import stats

from denoisebench.analysis.standing import Standing
from denoisebench.analysis.statistics import Averager, Basis
from tests.report.runs import PSNR

LEVELS = 7


def standing(cases, average="mean"):
    methods, _, items, repeats = cases.shape
    averager = Averager.choose(items=items, repeats=repeats, synthetic=False, average=average)
    return Standing(PSNR, cases, np.ones(methods, bool), averager)


def equals(rng, methods, items, repeats=1, shared=0.0):
    """Equally good methods. `shared` is the part of their luck on an item that all levels have."""
    on_item = rng.normal(0, shared**0.5, (methods, 1, items, 1))
    on_case = rng.normal(0, (1 - shared) ** 0.5, (methods, LEVELS, items, repeats))
    return rng.normal(30, 2, (items, 1)) + on_item + on_case


@pytest.mark.parametrize(
    ("items", "repeats", "average", "shared"),
    [
        (12, 1, "mean", 0),
        (12, 1, "mean", 0.95),
        (1, 3, "mean", 0),
        (30, 1, "median", 0.5),
        (3, 5, "median", 0),
    ],
)
def test_about_5_in_100_pairs_of_equals_claim_a_lead(items, repeats, average, shared):
    rng = np.random.default_rng(0)
    sources = (standing(equals(rng, 2, items, repeats, shared), average) for _ in range(300))
    assert 0.02 <= np.mean([not each.tied.any(axis=0).all() for each in sources]) <= 0.07


def test_many_equals_are_seldom_set_apart():
    rng = np.random.default_rng(1)
    sources = (standing(equals(rng, 6, 12, shared=0.5)) for _ in range(300))
    assert 0.01 <= np.mean([not (each.tied | each.best).all() for each in sources]) <= 0.07


def test_hopeless_rivals_and_settled_levels_cost_no_power():
    cases = equals(np.random.default_rng(2), 5, 12)
    cases[2:] -= 50
    cases[1, 1:] -= 50
    lead, confidence = standing(cases).leads
    plain = stats.ttest_rel(*sorted(cases[:2, 0, :, 0], key=np.mean, reverse=True))
    assert confidence[0] == 0.95
    assert lead.high[:2, 0].max() == pytest.approx(plain.confidence_interval().high)


def test_levels_that_agree_count_as_one():
    cases = equals(np.random.default_rng(3), 2, 12, shared=1)
    assert standing(cases).leads.confidence == pytest.approx(0.95, abs=0.01)


def test_six_items_can_carry_a_median_only_if_the_levels_agree():
    cases = equals(np.random.default_rng(4), 2, 6)
    assert standing(cases, "median").averager.basis is Basis.ITEMS
    assert standing(cases, "median").tied.any(axis=0).all()
    cases[0] += 50
    assert not standing(cases, "median").tied.any()


def test_beating_every_rival_needs_no_allowance_for_their_number():
    cases = equals(np.random.default_rng(5), 21, 12)[:, :1]
    wobble = np.array([1, -1] * 6)[:, None]
    for index in range(1, 21):  # Each is behind by 2.3 standard errors, so p = 0.04.
        cases[index] = cases[0] - 2.3 / 11**0.5 + np.random.default_rng(index).permutation(wobble)
    assert not standing(cases).tied.any()
    cases[1] += 0.5
    assert standing(cases).tied.sum() == 20
