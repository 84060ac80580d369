import json

import pytest

from denoisebench import InputError
from denoisebench.suite.load import load_suite

LEVELS = {"noise": {"sigma": [0.1, 0.2]}}
READS = """
from pathlib import Path

class Reads:
    def __init__(self, *, file: Path):
        self.value = float(file.read_text())

    def __call__(self, y, sigma, *, gain: float = 1000):
        return 0 * y + gain * self.value
"""


def test_each_level_scores_as_it_does_alone(project):
    tau = {"use": "tv", "with": {"tau": 0.05}}
    entries = [
        tau | {"label": "levels", "per_level": {0.2: {"tau": 1}}},
        tau | {"label": "low"},
        {"use": "tv", "with": {"tau": 1}, "label": "high"},
    ]
    rows = project.run(*entries, **LEVELS).results.set_index(["denoiser", "level"]).sort_index()
    for level, twin in [(0.1, "low"), (0.2, "high")]:
        for column in ("mse", "params"):
            assert list(rows.loc[("levels", level), column]) == list(
                rows.loc[(twin, level), column]
            )


def test_it_supplies_required_files_while_tuning_and_their_edits_are_noticed(project):
    project.write("reads.py", READS)
    project.write("a.txt", "1")
    entry = {
        "use": "reads.py:Reads",
        "per_level": {0.1: {"file": "a.txt"}, 0.2: {"file": "b.txt"}},
        "tune": {"mode": "oracle", "choices": {"gain": [100, 200]}},
    }
    for value in (2, 3):
        project.write("b.txt", str(value))
        results = project.run(entry, **LEVELS).results.sort_values("level")
        assert list(results["mse"] ** 0.5) == pytest.approx([100] * 2 + [100 * value] * 2, abs=1)
    assert json.loads(results["params"].iloc[-1]) == {"file": "b.txt", "gain": 100}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"per_level": {25: {"tau": 1}}}, "no level 25; it has 0.1, 0.2"),
        ({"per_level": {0.1: {"tua": 1}}}, "tv has no parameter 'tua'"),
        ({"per_level": {0.1: {"tau": "big"}}}, "tau of tv is 'big'"),
        ({"per_level": {0.1: {"tau": 1}}, "sweep": {"tau": [1]}}, "both `per_level` and `sweep`"),
        ({"per_level": {0.1: {"tau": 1}}, "tune": "oracle"}, "nothing left to tune"),
        ({"use": "reads.py:Reads", "per_level": {0.1: {"file": "a"}}}, "'file' at the level 0.2"),
    ],
)
def test_a_mistake_is_refused(project, entry, message):
    project.write("reads.py", READS)
    with pytest.raises(InputError, match=message):
        load_suite(project.suite({"use": "tv"} | entry, **LEVELS))


def test_levels_to_spare_are_allowed_if_every_level_is_covered(project):
    entry = {"use": "tv", "per_level": {0.1: {"tau": 1}, 0.2: {"tau": 2}}}
    assert load_suite(project.suite(entry)).denoisers[0].at_level(0.1, {}) == {"tau": 1}
