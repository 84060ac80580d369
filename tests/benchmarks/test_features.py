"""A whole suite for each feature, small and large, from the command line and from Python.

The summary gives the share of the time that the denoisers took. The rest is the framework's.
"""

import numpy as np
import pytest

import denoisebench
from tests.benchmarks.inputs import clean, draws

SHAPES = {
    "image": {"small": (90, 130, 3), "large": (1300, 1900, 3)},
    "volume": {"small": (20, 24, 28), "large": (110, 150, 170)},
    "signal": {"small": (150,), "large": (1_500_000,)},
}
NOISES = [
    {"use": name, "sigma255": 12} for name in ("gaussian", "poisson", "correlated", "impulse")
]
CAMERA = {"use": "camera", "sigma255": 12}
D2 = {"operator": [0, 0, 1], "count": 2}

FEATURES = {
    "each noise": ("image", {"noise": [*NOISES, CAMERA], "denoisers": ["identity"]}),
    "noise models": ("image", {"noise": NOISES[1:], "denoisers": ["bm3d"]}),
    "blind": ("image", {"noise": CAMERA | {"blind": True}, "denoisers": ["bm3d"]}),
    "networks": ("image", {"noise": NOISES[0], "denoisers": ["ffdnet"]}),
    "volumes": ("volume", {"noise": NOISES[0], "denoisers": ["wavelet", "tv", "median"]}),
    "signals": ("signal", {"noise": NOISES, "denoisers": ["ti-wavelet", "spectral-filter"]}),
    "no reference, image": ("image", {"denoisers": ["bm3d", "wavelet"]}),
    "no reference, signal": ("signal", {"denoisers": ["potts", "ti-wavelet"]}),
    "sampled mmse": (None, {"noise": {"sigma": 0.7}, "denoisers": ["mmse"]}),
}


def source_for(project, data, size, *, is_noisy):
    if data is None:
        length = {"small": 150, "large": 15_000}[size]
        return {"use": "impulsive-poisson", "with": D2 | {"length": length}}
    item = clean(SHAPES[data][size])
    np.save(project.folder / "item.npy", draws(item, 1)[0] if is_noisy else item)
    options = {"path": "item.npy", "layout": data, "data_range": [0, 1]}
    return {"use": "noisy" if is_noisy else "files", "with": options}


@pytest.mark.parametrize("way", ["the command line", "Python"])
@pytest.mark.parametrize("size", ["small", "large"])
@pytest.mark.parametrize("feature", FEATURES)
def test_a_whole_run(benchmark, project, request, feature, size, way):
    """The command also starts Python, and writes the report with its figures."""
    if feature == "networks":
        request.getfixturevalue("data_folder")
    data, sections = FEATURES[feature]
    source = source_for(project, data, size, is_noisy="noise" not in sections)
    suite = project.suite(**{"sources": [source], "noise": None} | sections)

    def run():
        if way == "Python":
            return denoisebench.run(suite, jobs=1, threads=1, cache=False)
        done = project.cli("run", suite, "--out", "out", "--no-cache", "--jobs", 1, "--threads", 1)
        assert done.returncode == 0, done.stderr
        return denoisebench.load(project.folder / "out")

    benchmark.group = f"A whole run: {feature}, {size}, from {way}"
    results = benchmark.pedantic(run, warmup_rounds=int(size == "small")).results
    assert set(results["status"]) == {"ok"}
    benchmark.extra_info["denoising"] = results["seconds"].sum()
