"""Files that a plugin finds for itself, which no parameter names."""

import os

import pytest

import denoisebench
from denoisebench.cache.store import Store

GAIN = "def f(y, sigma):\n  return y * float(open('gain.txt').read())"
MODELLED = """
import numpy as np
from pathlib import Path
from denoisebench import Dataset

class Model:
    def __init__(self, mean):
        self.mean = lambda: mean

def source():
    mean = float(Path(__file__).with_name("mean.txt").read_text())
    return Dataset(["a", "b"], lambda name: np.zeros(4), model=Model(mean))

def guess(y, sigma, *, model):
    return np.full_like(y, model.mean())
"""


def erased(run):
    """Which cases were given a gain of 0."""
    assert set(run.results.status) == {"ok"}
    return list(run.results.mse > 0.3)


def test_a_copy_of_a_project_does_not_take_the_results_of_other_weights(project):
    for name, gain in [("first", 1), ("second", 0)]:
        project.write(f"{name}/mine.py", GAIN)
        project.write(f"{name}/gain.txt", str(gain))
        sources = [{"use": "../waves.py:waves"}]
        suite = project.write(
            f"{name}/s.yaml", project.suite("mine.py:f", sources=sources).read_text()
        )
        assert erased(denoisebench.run(suite, jobs=1)) == [not gain] * 2


def test_a_file_that_a_package_reads_once_counts_for_all_its_denoisers(project, monkeypatch):
    project.install(monkeypatch, "nets", "[denoisebench.denoisers]\nf = nets:f\ng = nets:g")
    code = f"import numpy\nGAIN = numpy.loadtxt({str(project.folder / 'gain.txt')!r})"
    project.write("site/nets.py", f"{code}\nf = lambda y, s: y * GAIN\ng = lambda y, s: y * GAIN")
    for gain in (1, 0):
        project.write("gain.txt", str(gain))
        assert erased(project.run("f", "g")) == [not gain] * 4


def test_a_new_checkpoint_in_a_folder_is_noticed(project):
    newest = "max(pathlib.Path('saved').glob('*.txt')).read_text()"
    project.write("mine.py", f"import pathlib\ndef f(y, s):\n  return y * float({newest})")
    project.write("saved/1.txt", "1")
    assert erased(project.run("mine.py:f")) == [False] * 2
    project.write("unrelated.txt", "")
    assert project.run("mine.py:f").manifest.reused == 1
    project.write("saved/2.txt", "0")
    assert erased(project.run("mine.py:f")) == [True] * 2


def test_a_new_metric_never_scores_the_estimate_of_older_weights(project, monkeypatch):
    project.write("mine.py", GAIN)
    project.write("gain.txt", "1")
    project.run("mine.py:f", metrics=["snr-gain"])
    project.write("gain.txt", "0")
    monkeypatch.setattr(Store, "has_room", False)
    project.run("mine.py:f", metrics=["snr-gain"])
    assert erased(project.run("mine.py:f")) == [True] * 2


def test_the_project_may_lie_inside_the_cache_folder(project, monkeypatch):
    monkeypatch.setenv("DENOISEBENCH_CACHE", str(project.folder))
    project.write("mine.py", GAIN)
    for gain in (1, 0):
        project.write("gain.txt", str(gain))
        assert erased(project.run("mine.py:f")) == [not gain] * 2


def test_a_model_that_is_read_from_a_file_is_noticed(project):
    project.write("mine.py", MODELLED)
    for mean, reused in [(1, 0), (1, 1), (2, 0)]:
        project.write("mean.txt", str(mean))
        run = project.run("mine.py:guess", sources=["mine.py:source"])
        assert (run.results.mse[0], run.manifest.reused) == (mean**2, reused)


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
@pytest.mark.parametrize("route", ["link/suite.yaml", "deep/../deep/suites/suite.yaml"])
def test_links_and_parent_folders_in_a_path_neither_hide_nor_feign_a_change(project, route):
    code = "def f(y, s, *, file: Path):\n  return y * float(file.read_text())"
    entry = {"use": "../mine.py:f", "with": {"file": "../gain.txt"}}
    text = project.suite(entry, sources=["../../waves.py:waves"]).read_text()
    (project.folder / "link").symlink_to(project.write("deep/suites/suite.yaml", text).parent)
    for gain, reused in [(1, 0), (1, 1), (0, 0)]:
        project.write("deep/mine.py", f"from pathlib import Path\n{code}")
        project.write("deep/gain.txt", str(gain))
        run = denoisebench.run(project.folder / route, jobs=1)
        assert (erased(run), run.manifest.reused) == ([not gain] * 2, reused)


def test_a_file_that_only_a_later_case_reads_is_noticed(project):
    project.write(
        "mine.py", "def f(y, s):\n  return y * float(open(f'{int(y[0] > 5)}.txt').read())"
    )
    project.write("data.py", "def d():\n  return {'low': [1.0], 'high': [9.0]}")
    project.write("0.txt", "1")
    for gain in (1, 0):
        project.write("1.txt", str(gain))
        assert erased(project.run("mine.py:f", sources=["data.py:d"])) == [False, not gain]
