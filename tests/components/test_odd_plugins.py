"""Honest plugins that look little like the examples."""

import json
import os
import sys
from functools import partial
from importlib.machinery import ModuleSpec

import numpy as np
import pytest
from scipy.signal import savgol_filter

import denoisebench
from denoisebench import Dataset, InputError, component
from denoisebench.api.traits import traits_of
from denoisebench.components.origins import is_library
from denoisebench.results.folder import read_run

WRAPPER = """
import pathlib, sys
sys.path.insert(0, str(pathlib.Path(__file__).with_name("{repository}")))
import network

def f(y, sigma):
    from layers.last import OFFSET
    return 0 * y + network.VALUE + OFFSET
"""
POSTPONED = """
from __future__ import annotations
import dataclasses, functools
from pathlib import Path

def function(y, sigma, *, file: Path, gain: float = 0):
    return gain * y + file.is_absolute()

@dataclasses.dataclass
class Data:
    file: Path
    def __call__(self, y, sigma):
        return function(y, sigma, file=self.file)

class Plain:
    def __call__(self, y, sigma, *, file: Path):
        return function(y, sigma, file=file)

instance, partial = Plain(), functools.partial(function, gain=0)
"""


def test_two_repositories_put_on_the_path_keep_their_own_modules(project):
    for value, name in enumerate("ab", 1):
        project.write(f"{name}.py", WRAPPER.format(repository=f"repo-{name}"))
        project.write(f"repo-{name}/network.py", f"VALUE = {value}")
        project.write(f"repo-{name}/layers/last.py", f"OFFSET = {10 * value}")
    project.write("score.py", "def mean(clean, estimate):\n  return estimate.mean()")
    path = list(sys.path)
    run = project.run("a.py:f", "b.py:f", metrics=[{"use": "score.py:mean", "label": "mean"}])
    assert list(run.results["mean"]) == [11, 22, 11, 22]
    assert sys.path == path
    assert "network" not in sys.modules


@pytest.mark.parametrize("name", ["function", "Data", "instance", "partial"])
def test_postponed_annotations_are_read_from_any_callable(project, name):
    target = f"{project.write('mine.py', POSTPONED)}:{name}"
    assert list(denoisebench.denoise(target, [5.0], 1, file="weights")) == [1]


@pytest.mark.parametrize("annotation", ["'in pixels'", "'np.nothing'", "np.array", "(int, float)"])
def test_an_annotation_that_is_no_type_checks_nothing(project, annotation):
    code = f"import numpy as np\ndef f(y, s, *, gain: {annotation} = 1):\n  return gain * y"
    assert list(denoisebench.denoise(f"{project.write('mine.py', code)}:f", [1], 1, gain=2)) == [2]


def test_a_partial_keeps_what_its_function_declares():
    error = component(better="lower")(lambda clean, estimate, power: 0)
    assert traits_of(partial(error, power=1)).better == "lower"


def test_libraries_of_another_environment_are_libraries():
    spec = ModuleSpec("torch", None, origin="/modules/torch/site-packages/torch/__init__.py")
    spec.has_location = True
    assert is_library(spec)


def test_items_may_be_named_by_numbers_or_by_bytes_that_are_not_text(tmp_path):
    items = {7: np.zeros(4), os.fsdecode(b"caf\xe9"): np.ones(4)}
    suite = {"noise": {"sigma": 1}, "denoisers": ["identity"], "metrics": ["mse"]}
    suite["sources"] = [lambda: Dataset(list(items), items.get)]
    run = denoisebench.run(suite, out=tmp_path, jobs=1, figures=False)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert list(run.results.item) == list(manifest["sources"][0]["items"]) == ["7", r"caf\udce9"]


def test_a_source_that_exits_is_refused(project):
    project.write("mine.py", "def source():\n  raise SystemExit(0)")
    with pytest.raises(InputError, match="SystemExit"):
        project.run(sources=["mine.py:source"])


ODD = """
import os, threading
import numpy as np
from denoisebench import Dataset, Exhibit, Pair, Skip, Synthetic, component

def buffered():
    buffer = np.zeros(4)
    return Dataset([1, 2], lambda name: np.add(0, name, out=buffer), model=threading.Lock())

def zero(y, sigma):
    return 0 * y

def skips(y, sigma):
    raise Skip(os.fsdecode(b"caf\\xe9"))

class Shows:
    def __call__(self, y, sigma):
        return y

    def exhibits(self):
        return [Exhibit("gaps", {"x": [1, np.inf], 2: [None, 1]})]

@component(train={"usee": "iid"})
class Misdeclared(Shows):
    def fit(self, items): ...

half_count = lambda: Synthetic(lambda rng: np.zeros(4), 2.5)
lazy_names = lambda: Dataset(iter("ab"), lambda name: np.zeros(4))
nan_sigma = lambda: {"a": Pair(np.zeros(4), np.ones(4), np.nan)}
"""


def test_a_source_may_reuse_a_buffer_and_hold_a_model_that_nothing_asks_for(project):
    project.write("odd.py", ODD)
    assert list(project.run("odd.py:zero", sources=["odd.py:buffered"]).results.mse) == [1, 4]


def test_odd_messages_and_exhibits_reach_the_run_folder_and_come_back(project):
    project.write("odd.py", ODD)
    suite = project.suite("odd.py:skips", "odd.py:Shows")
    suite = suite.rename(suite.with_stem(os.fsdecode(b"caf\xe9")))
    run = read_run(denoisebench.run(suite, out=project.folder / "out", figures=False).folder)
    assert run.results.message[0] == run.manifest.name == r"caf\udce9"
    assert run.manifest.exhibits[0].columns == {"x": [1, np.inf], "2": ["None", "1"]}


@pytest.mark.parametrize("source", ["half_count", "lazy_names", "nan_sigma"])
def test_a_malformed_source_is_refused_by_name(project, source):
    project.write("odd.py", ODD)
    with pytest.raises(InputError, match=source):
        project.run(sources=[f"odd.py:{source}"])


def test_a_malformed_declaration_is_refused(project):
    project.write("odd.py", ODD)
    with pytest.raises(InputError, match="declares a bad `train`"):
        project.run("odd.py:Misdeclared")


def test_the_second_argument_of_a_librarys_function_is_set_as_asked(project):
    y = np.random.default_rng(0).normal(size=50)
    smooth = denoisebench.denoise("scipy.signal:savgol_filter", y, 1, window_length=9, polyorder=2)
    np.testing.assert_array_equal(smooth, savgol_filter(y, 9, 2))
    entry = {"use": "scipy.ndimage:gaussian_filter", "sweep": {"sigma": [0.1, 2]}}
    noisy, narrow, wide = project.run("identity", entry).results.mse[:3]
    assert noisy == pytest.approx(narrow)
    assert narrow > wide
