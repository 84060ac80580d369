import numpy as np
import pytest

import denoisebench
from denoisebench.results.estimates import _file_names
from tests.gate.bench import cli

SUITE = {
    "sources": [{"use": "samples", "with": {"items": ["coins"]}}],
    "noise": {"sigma255": [15, 25]},
    "denoisers": ["identity"],
    "metrics": ["mse"],
}


def test_estimates_are_those_scored_and_outlive_a_new_report(tmp_path):
    options = {"out": tmp_path, "jobs": 1, "figures": False}
    denoisebench.run(SUITE, **options)
    assert denoisebench.run(SUITE, save_estimates=True, **options).manifest.reused == 2
    assert cli("report", str(tmp_path)).exit_code == 0
    for given in denoisebench.noisy_inputs(SUITE):
        path = tmp_path / f"estimates/samples/gaussian_{given.level}_0/identity/coins.npy"
        assert np.array_equal(np.load(path), given.noisy.clip(0, 1))

    denoisebench.run(SUITE, **options)
    assert not [*tmp_path.glob("estimates"), *tmp_path.glob(".*")]


def test_estimates_need_a_folder_and_overwrite_nobodys_files(tmp_path):
    with pytest.raises(denoisebench.InputError, match="give `out`"):
        denoisebench.run(SUITE, save_estimates=True)
    theirs = tmp_path / "estimates/samples/gaussian_15_0/identity/coins.npy"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    with pytest.raises(denoisebench.InputError, match="would be overwritten"):
        denoisebench.run(SUITE, save_estimates=True, out=tmp_path)


def test_file_names_are_distinct_and_stay_in_their_folder():
    names = ["a", "A", "a/b", "a:b", "..", "nul", "x" * 300, "y" + "x" * 300, "tv (tau=0.1)"]
    files = _file_names(names)
    assert len({name.casefold() for name in files.values()}) == len(names)
    assert not any(set(name) & set("/:") or name in ("..", "nul") for name in files.values())
    assert max(map(len, files.values())) < 80
    assert files["tv (tau=0.1)"] == "tv (tau=0.1)"
