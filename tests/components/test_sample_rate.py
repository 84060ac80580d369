import numpy as np
import pytest
import soundfile

import denoisebench
from denoisebench import Dataset, InputError, Skip

RATES = """
def called(y, sigma, *, sample_rate: float):
    return 0 * y + sample_rate

class SetUp:
    def __init__(self, *, sample_rate: float):
        self.rate = sample_rate

    def __call__(self, y, sigma):
        return 0 * y + self.rate

def ratio(clean, estimate, *, sample_rate):
    return estimate.mean() / sample_rate
"""


def test_each_recording_gives_its_own_rate_and_a_new_rate_is_not_taken_from_the_cache(project):
    project.write("rates.py", RATES)
    metrics = ["mse", {"use": "rates.py:ratio", "label": "ratio"}]
    for rates in [(8000, 16000), (8000, 44100)]:
        for name, rate in zip("ab", rates, strict=True):
            soundfile.write(project.folder / f"{name}.wav", np.zeros(32), rate)
        sources = [{"use": "files", "with": {"path": "*.wav"}}]
        results = project.run("rates.py:SetUp", sources=sources, metrics=metrics).results
        assert list(results["mse"] ** 0.5) == list(rates)
        assert list(results["ratio"]) == [1, 1]


@pytest.mark.parametrize("name", ["called", "SetUp"])
def test_it_is_given_or_else_the_denoiser_is_skipped(project, name):
    target = f"{project.write('rates.py', RATES)}:{name}"
    assert list(denoisebench.denoise(target, [0.0], 1, sample_rate=360)) == [360]
    with pytest.raises(Skip, match="needs data with a sampling rate"):
        denoisebench.denoise(target, [0.0], 1)


def test_a_suite_may_set_it(project):
    project.write("rates.py", RATES)
    entry = {"use": "rates.py:called", "with": {"sample_rate": 360}}
    assert list(project.run(entry).results["mse"] ** 0.5) == pytest.approx([360, 360], abs=1)


def test_a_rate_of_zero_is_refused():
    suite = {"noise": {"sigma": 1}, "denoisers": ["identity"], "metrics": ["mse"]}
    suite["sources"] = [lambda: Dataset(["a"], lambda name: np.zeros(4), sample_rate=0)]
    with pytest.raises(InputError, match="sample_rate must be finite and above 0"):
        denoisebench.run(suite)
