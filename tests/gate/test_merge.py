from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import denoisebench
from denoisebench.analysis.expectations import verdicts
from denoisebench.gate.conflicts import conflicts
from denoisebench.gate.merge import merged
from denoisebench.report.markdown import to_markdown
from denoisebench.report.sections.outline import compose
from denoisebench.suite.schema import ProtocolSection
from tests.gate.bench import cli
from tests.report.runs import MSE, make_run, spoil

ITEMS = np.arange(8.0)[:, None]


def test_merged_runs_are_the_run_of_the_whole_suite(tmp_path):
    def run(name, denoisers, levels):
        suite = {
            "sources": [{"use": "iid", "with": {"length": 50, "count": 2}}],
            "noise": {"sigma": levels},
            "denoisers": denoisers,
            "metrics": ["mse"],
        }
        options = {"jobs": 1, "figures": False, "save_estimates": True}
        return denoisebench.run(suite, out=tmp_path / name, **options).folder

    swept = {"use": "median", "sweep": {"sigma_factor": [1, 2]}}
    parts = [run("a", ["identity"], [0.1, 1]), run("b", [swept], [1, 0.1])]
    whole = run("whole", ["identity", swept], [0.1, 1])
    assert cli("merge", *map(str, parts), "--out", str(tmp_path / "joint")).exit_code == 0
    joint = denoisebench.load(tmp_path / "joint")
    pd.testing.assert_frame_equal(joint.results, denoisebench.load(whole).results)
    assert len(list(joint.folder.glob("estimates/**/*.npy"))) == 12
    assert len(joint.previews[0].estimates) == 3

    manifest = parts[1] / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"seed": 0', '"seed": 1'))
    refused = cli("merge", *map(str, parts), "--out", str(tmp_path / "no"))
    assert (refused.exit_code, "seed was 0, and is now 1" in refused.output) == (4, True)
    assert not (tmp_path / "no").exists()


def change_first(run, **fields):
    run.rows[0] = run.rows[0]._replace(**fields)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: setattr(run.manifest, "protocol", ProtocolSection(crop_border=4)), "border"),
        (lambda run: run.manifest.methods[0].params.update(tau=2), "a: parameter tau"),
        (lambda run: setattr(run.manifest.noises[0], "blind", True), "blind"),
        (lambda run: setattr(run.manifest.sources[0].items["item0"], "shape", (4,)), "shape"),
        (lambda run: change_first(run, noise_checksum=1.0), "the noise changed"),
        (lambda run: change_first(run, scores={"psnr": 1.0}), "psnr was 30, and is now 1"),
    ],
)
def test_runs_that_measured_other_things_conflict(change, message):
    first, same, changed = (make_run({"a": 30 + ITEMS}) for _ in range(3))
    assert not list(conflicts([first, same]))
    change(changed)
    assert message in next(conflicts([first, changed]))


def test_what_one_run_lacks_is_absent_and_its_quoted_values_stay_its_own():
    expect = [{"denoiser": "theirs", "value": 40, "check": "none"}]
    first = make_run({"a": 30 + ITEMS}, levels=[10], expect=expect)
    joint = merged([first, make_run({"b": ITEMS}, sources=["other"], metric=MSE)], "joint")
    assert [(each.source, each.level, each.metric) for each in verdicts(joint)] == [
        ("photos", 10, "psnr")
    ]
    assert "| b | – | – |" in to_markdown(compose(joint))


def test_a_case_that_is_ok_replaces_its_failure():
    broken = replace(make_run({"a": 30 + ITEMS}), tracebacks={"case-1.txt": "it broke"})
    spoil(broken, "index == 0", "failed", "it broke")
    joint = merged([broken, make_run({"a": 30 + ITEMS})], "joint")
    assert (set(joint.results.status), len(joint.results), joint.tracebacks) == ({"ok"}, 16, {})
