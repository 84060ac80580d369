import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import denoisebench
from denoisebench import InputError
from denoisebench.cache.fits import fits_folder
from denoisebench.execute.worker.search import Interval, bounds_reached, maximise
from denoisebench.report.sections.wording import method_name

SHRINK = """
import numpy as np
from counted import count
from denoisebench import Dataset, Range, Synthetic, component

@component(tune={"gain": Range(0.01, 10)})
def shrink(y, sigma, *, gain: float = 1.0, sign: int = 1):
    count("call")
    return sign * gain * y

def flat(y, sigma, *, value: float = 1.0):
    return np.full_like(y, value)

def white(*, count: int = 3):
    return Synthetic(lambda rng: rng.normal(size=2000), count)

def constants(*, values: list[float]):
    return {f"is{value:g}": np.full(8, value) for value in values}

class Memoriser:
    def fit(self, items):
        count("fit")
        self.items = items

    def __call__(self, y, sigma):
        return min(self.items, key=lambda item: np.sum((item - y) ** 2))
"""
VALUE = {"ranges": {"value": [0.1, 100]}}


@pytest.fixture
def project(project):
    project.write("mine.py", SHRINK)
    return project


def constants(*values):
    return {"use": "mine.py:constants", "with": {"values": list(values)}}


def chosen(results, name):
    return [json.loads(params)[name] for params in results.params]


@given(st.floats(-3, 3), st.integers(20, 40))
def test_search_finds_a_peak_within_its_budget(peak, budget):
    tried = []

    def score(setting):
        tried.append(setting["x"])
        return -abs(math.log10(setting["x"]) - peak)

    best = maximise(score, {"x": Interval(1e-4, 1e4)}, budget)
    assert len(tried) == len(set(tried)) <= budget
    assert math.log10(best["x"]) == pytest.approx(peak, abs=0.03)


def test_search_handles_several_axes_whole_numbers_and_choices():
    axes = {"x": Interval(0.01, 100), "n": Interval(1, 20, whole=True), "mode": ["a", "b", "c"]}
    best = maximise(
        lambda s: (s["mode"] == "c") - math.log(s["x"] / 3) ** 2 - abs(s["n"] - 7) / 10, axes, 120
    )
    assert best == {"x": pytest.approx(3, rel=0.1), "n": 7, "mode": "c"}
    assert bounds_reached(best, axes) == {}


def test_held_out_tuning_finds_the_wiener_gain_and_is_cached(project):
    sections = {"sources": ["mine.py:white"], "noise": {"variance": [1, 3]}, "tuning_budget": 20}
    entry = {"use": "mine.py:shrink", "tune": "held-out"}
    results = project.run(entry, **sections).results
    assert chosen(results, "gain") == pytest.approx([0.5, 0.25] * 3, rel=0.08)
    assert set(results.tuning) == {"held-out"}
    assert len(project.calls()) > 1000
    assert project.run(entry, **sections).results.mse.equals(results.mse)
    assert len(project.calls()) <= 10  # Three trials and a case at each level, and two repeats.


def test_cross_validation_never_sees_the_item_that_it_scores(project):
    sources = [constants(1, 2, 9)]
    held_out = project.run({"use": "mine.py:flat", "tune": VALUE}, sources=sources).results
    assert chosen(held_out, "value") == pytest.approx([5.5, 5, 1.5], rel=0.02)
    entry = {"use": "mine.py:flat", "tune": VALUE | {"mode": "oracle"}}
    oracle = project.run(entry, sources=sources).results
    assert chosen(oracle, "value") == pytest.approx([4, 4, 4], rel=0.02)
    assert set(oracle.tuning) == {"oracle"}


def test_named_tuning_data_loses_its_scored_items(project):
    entry = {"use": "mine.py:flat", "tune": VALUE | {"data": constants(1, 7)}}
    results = project.run(entry, sources=[constants(1)]).results
    assert chosen(results, "value") == pytest.approx([7], rel=0.02)


def test_one_item_cannot_be_held_out(project):
    with pytest.raises(InputError, match="none can be held out"):
        project.run({"use": "mine.py:flat", "tune": VALUE}, sources=[constants(1)])


def test_a_bound_is_reported_and_choices_are_searched(project):
    tune = {"ranges": {"gain": [0.5, 5]}, "choices": {"sign": [-1, 1]}}
    entry = {"use": "mine.py:shrink", "tune": tune}
    results = project.run(entry, sources=["mine.py:white"], noise={"variance": 3}).results
    assert set(results.params) == {'{"gain": 0.5, "sign": 1}'}
    assert set(results.message) == {"the best gain is the lower bound of its range"}


@pytest.mark.parametrize("peak", [1e-5, 0.03, 30, 1e4])
def test_an_interval_widens_until_the_peak_is_inside(peak):
    tried, axes = [], {"x": Interval(0.1, 10, widens=True)}

    def score(setting):
        tried.append(setting)
        return -abs(math.log(setting["x"] / peak))

    best = maximise(score, axes, 24)
    assert best["x"] == pytest.approx(peak, rel=0.05)
    assert len(tried) <= 36
    assert bounds_reached(best, axes, tried) == {}


def test_a_short_interval_of_whole_numbers_widens():
    axes = {"n": Interval(1, 3, whole=True, widens=True)}
    assert maximise(lambda setting: -abs(setting["n"] - 9), axes, 24) == {"n": 9}


def test_widening_has_an_end_which_is_reported():
    axes = {"x": Interval(0.1, 10, widens=True)}
    best = maximise(lambda setting: setting["x"], axes, 24)
    assert (best, bounds_reached(best, axes, [best])) == ({"x": 1e7}, {"x": "upper"})


def test_tuning_never_loses_to_the_defaults():
    def slow_waves():
        return {"wave": np.sin(np.arange(1000) / 80) + np.sin(np.arange(1000) / 33) / 2}

    tv = {"use": "tv", "with": {"operator": [0, 0, 0, 1]}}
    poor = {"mode": "oracle", "ranges": {"tau": [0.01, 0.1]}}
    tuned = [tv | {"label": "wide", "tune": "oracle"}, tv | {"label": "poor", "tune": poor}]
    tuned.append(tv | {"label": "strict", "tune": poor | {"defaults": False}})
    suite = {"sources": [slow_waves], "noise": {"sigma": 1}, "metrics": ["mse"]}
    results = denoisebench.run(suite | {"denoisers": [tv, *tuned]}, jobs=1).results
    untuned, widened, kept, strict = results.mse
    assert widened < untuned == kept < strict
    assert chosen(results[1:], "tau")[0] > 100
    assert chosen(results[1:], "tau")[1] is None


def test_an_oracle_can_choose_for_each_item(project):
    entry = {"use": "mine.py:flat", "tune": VALUE | {"mode": "oracle", "per_item": True}}
    run = project.run(entry, sources=[constants(3, 2, 9)], noise={"sigma": [1, 2]}, repeats=2)
    assert chosen(run.results, "value") == pytest.approx(np.repeat([3, 2, 9], 4), rel=0.02)
    assert method_name(run.manifest.methods[0]) == "mine.py:flat (oracle per item)"
    with pytest.raises(InputError, match="needs `mode: oracle`"):
        project.run({"use": "mine.py:flat", "tune": VALUE | {"per_item": True}})


def test_a_denoiser_that_always_fails_fails_its_tuned_cases(project):
    project.write("bad.py", "def f(y, sigma, *, k=1):\n  raise KeyError('lost')")
    results = project.run({"use": "bad.py:f", "tune": {"choices": {"k": [1, 2]}}}).results
    assert set(results.message) == {"while tuning: KeyError: 'lost'"}
    assert set(results.status) == {"failed"}


def test_training_never_holds_a_scored_item(project):
    entry = {"use": "mine.py:Memoriser", "train": constants(1, 2, 5)}
    assert list(project.run(entry, sources=[constants(1, 2)]).results.mse) == [16, 9]
    assert project.run("mine.py:Memoriser", sources=["mine.py:white"]).results.mse.min() > 1
    (row,) = project.run("mine.py:Memoriser", sources=[constants(1)]).results.itertuples()
    assert row.status == "skipped"
    assert "`train:`" in row.message


def test_a_fit_follows_its_training_data_and_is_shared_by_workers(project):
    def errors(*values):
        entry = {"use": "mine.py:Memoriser", "train": constants(*values)}
        run = project.run(entry, sources=[constants(1)], repeats=4, options={"jobs": 2})
        return set(run.results.mse)

    assert (errors(3), project.calls()) == ({4}, ["fit"])
    assert (errors(4), project.calls()) == ({9}, ["fit"])


def test_the_fit_of_a_built_in_outlasts_the_run(project):
    def stored(level):
        project.run("qmap-learned", sources=["markov"], noise={"sigma": level})
        return {file: file.stat().st_mtime_ns for file in fits_folder().glob("*.pickle")}

    assert stored(0.01) == stored(0.02) != {}


@pytest.mark.parametrize("shapes", [[(4, 4), (4,), (4,)], [(4,), (4, 4), (4,)]])
def test_tuning_uses_the_items_that_the_denoiser_takes(project, shapes):
    items = f"{{i: np.full(shape, 1 + i / 8) for i, shape in enumerate({shapes})}}"
    extra = f"component(accepts=['signal'])(flat)\ndef mixed():\n  return {items}"
    project.write("mine.py", SHRINK + extra)
    results = project.run({"use": "mine.py:flat", "tune": VALUE}, sources=["mine.py:mixed"]).results
    first, second = (1 + i / 8 for i, shape in enumerate(shapes) if len(shape) == 1)
    scored = results[results.status == "ok"]
    assert chosen(scored, "value") == pytest.approx([second, first], rel=0.02)


@pytest.mark.parametrize(
    "entry",
    [
        {"use": "mine.py:Memoriser", "train": constants(1)},
        {"use": "mine.py:flat", "tune": VALUE | {"data": constants(1)}},
    ],
)
def test_data_that_is_all_scored_is_refused_before_any_work(project, entry):
    sources = ["mine.py:white", constants(1, 2)]
    with pytest.raises(InputError, match=r"suite\.yaml:\d+: every item .* is also scored"):
        project.run("mine.py:shrink", entry, sources=sources)
    assert not project.calls()


LEARNER = """
class Learner:
    def fit(self, items):
        count("fit")
        self.value = np.random.rand()

    def __call__(self, y, sigma, *, gain=1):
        return gain * y + self.value
"""


def test_a_parameter_of_the_call_needs_no_new_fit(project):
    project.write("mine.py", SHRINK + LEARNER)
    project.run({"use": "mine.py:Learner", "sweep": {"gain": [1, 2]}, "train": constants(1)})
    assert project.calls() == ["fit"]


def test_a_fit_that_draws_from_the_global_generator_is_repeatable(project):
    project.write("mine.py", SHRINK + LEARNER)
    entry = {"use": "mine.py:Learner", "train": constants(1)}
    first, second = (project.run(entry, options={"cache": False}).results for _ in range(2))
    assert list(first.mse) == list(second.mse)
