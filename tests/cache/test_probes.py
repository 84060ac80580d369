"""Changes that no fingerprint can see. Here the gain is in an environment variable."""

from importlib.util import find_spec

import pytest

import denoisebench

HIDDEN = """
import os, random
import numpy as np
from denoisebench import Skip

gain = lambda: float(os.environ["GAIN"])

def denoiser(y, sigma):
    return gain() * y

def noise(clean, sigma):
    return gain() * clean

def metric(clean, estimate):
    return gain() * estimate.std()

def tuned(y, sigma, *, by: float = 1):
    return y * (0.5 if by < 1 else by / gain()) if gain() > 1 else y * by

class Fitted:
    def fit(self, items):
        self.gain = gain()

    def __call__(self, y, sigma):
        return self.gain * y

def waits(y, sigma):
    if gain() < 1:
        raise Skip("no weights yet")
    return y

def partly(y, sigma, *, by=1):
    return waits(y, sigma) if by == 1 else y * by

def waiting_metric(clean, estimate):
    return waits(1.0, 0)

UNSEEDED = np.random.default_rng(0)

def erratic(y, sigma):
    return y + sigma * UNSEEDED.normal(size=y.shape)

def seeded(y, sigma):
    return y + random.random() + np.random.normal(size=y.shape)

def lazy_torch(y, sigma):
    import torch
    return torch.tensor(y, requires_grad=True) + torch.randn(y.shape)
"""
CHOICES = {"choices": {"by": [0.9, 5]}, "defaults": False}
CHANGES = {
    "denoiser": {"denoisers": ["mine.py:denoiser"]},
    "noise": {"noise": {"use": "mine.py:noise", "sigma": [0.1, 0.2]}},
    "metric": {"metrics": [{"use": "mine.py:metric", "label": "mse"}]},
    "fit": {"denoisers": [{"use": "mine.py:Fitted", "train": "iid"}]},
    "tuning": {"denoisers": [{"use": "mine.py:tuned", "tune": CHOICES}]},
    "skip": {"denoisers": ["mine.py:waits"]},
    "skipped metric": {"metrics": [{"use": "mine.py:waiting_metric", "label": "mse"}]},
}


@pytest.fixture
def run_with(project, monkeypatch):
    project.write("mine.py", HIDDEN)

    def run(gain, **sections):
        monkeypatch.setenv("GAIN", str(gain))
        return project.run(**{"sources": [project.waves(4)]} | sections)

    return run


@pytest.mark.parametrize("change", CHANGES)
def test_a_hidden_change_gives_the_new_scores(run_with, change):
    before, after = (run_with(gain, **CHANGES[change]) for gain in (0.9, 5))
    fresh = run_with(5, **CHANGES[change], options={"cache": False})
    assert after.manifest.reused == 0
    assert list(after.results.mse) == list(fresh.results.mse) != list(before.results.mse)
    assert run_with(5, **CHANGES[change]).manifest.reused == 0.75 * len(after.results)


def test_results_from_before_and_after_a_change_never_mix(run_with, project):
    run_with(0.9, **CHANGES["denoiser"])
    run_with(5, **CHANGES["denoiser"], sources=[project.waves(2)])
    assert run_with(5, **CHANGES["denoiser"]).results.mse.min() > 5


def test_a_wheel_rebuilt_at_one_version_is_noticed(project, monkeypatch):
    project.install(monkeypatch, "helper", "")
    project.write("mine.py", "def f(y, s):\n  return y\ndef later():\n  import scipy")
    for build, reused in [("aaa", 0), ("aaa", 1), ("bbb", 0)]:
        project.write("site/helper-1.0.dist-info/RECORD", f"scipy/extra.py,sha256={build},1\n")
        assert project.run("mine.py:f").manifest.reused == reused


def test_the_gate_never_passes_from_the_cache(project):
    """The script's gain changes for the last item alone, which no probe runs."""
    call = "subprocess.check_output([sys.executable, '-S', 'gain.py'])"
    project.write(
        "mine.py",
        f"import subprocess, sys\ndef f(y, s):\n  return y * float({call} if y[0] > 5 else 1)",
    )
    project.write("data.py", "def d():\n  return {'low': [1.0], 'high': [9.0]}")
    suite = project.suite("mine.py:f", sources=["data.py:d"])
    gate = "run", suite, "--no-figures", "--baseline", "baseline.json"
    project.write("gain.py", "print(0.9)")
    denoisebench.run(suite, jobs=1)
    assert project.cli(*gate, "--update-baseline").returncode == 0
    project.write("gain.py", "print(5.0)")
    assert project.cli(*gate).returncode == 1


def test_a_denoiser_that_is_not_repeatable_is_named_and_never_reused(run_with, project):
    for _ in range(2):
        options = {"out": project.folder / "out", "figures": False}
        run = run_with(1, denoisers=["mine.py:erratic", "mine.py:seeded"], options=options)
    assert [method.repeatable for method in run.manifest.methods] == [False, True]
    assert run.manifest.reused == 3
    assert "**Not repeatable**: mine.py:erratic." in (run.folder / "summary.md").read_text("utf-8")


@pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch")
def test_pytorch_is_seeded_from_the_case_even_if_the_call_imports_it(run_with):
    sections = {"denoisers": ["mine.py:lazy_torch"], "options": {"cache": False}}
    both = run_with(1, **sections, noise={"sigma": [1, 2]})
    alone = run_with(1, **sections, noise={"sigma": [2]})
    assert list(both.results.mse[1::2]) == list(alone.results.mse)
    assert both.manifest.methods[0].repeatable


def test_a_setting_that_was_skipped_in_tuning_is_tried_again(run_with):
    tuned = {"use": "mine.py:partly", "tune": {"mode": "oracle", "choices": {"by": [0.5, 1]}}}
    chosen = [run_with(gain, denoisers=[tuned]).results.params[0] for gain in (0.9, 5)]
    assert chosen == ['{"by": 0.5}', '{"by": 1}']


def test_a_fit_that_reads_a_file_is_made_once_and_the_file_is_watched(project):
    project.write(
        "mine.py",
        """
        import pathlib, counted

        class Fitted:
            def fit(self, items):
                counted.count("fit")
                self.gains = pathlib.Path("gains.txt").read_text().split()

            def __call__(self, y, sigma):
                return y * float(self.gains[int(y[14] < 0.5)])
        """,
    )
    sections = {"sources": [project.waves(4)], "options": {"jobs": 2}, "noise": {"sigma": 1e-3}}
    for gains, worst in [("1 1", 0), ("0 1", 1)]:
        project.write("gains.txt", gains)
        run = project.run({"use": "mine.py:Fitted", "train": "iid"}, **sections)
        assert project.calls() == ["fit"]
        assert (run.results.mse.max() > 0.1, run.results.mse[0] > 0.1) == (worst, False)
