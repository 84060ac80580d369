import csv

import numpy as np
import pytest
import yaml
from click.testing import CliRunner
from PIL import Image
from scipy.io import loadmat, savemat

import denoisebench
from denoisebench import InputError
from denoisebench_plugins.commands.export import export
from denoisebench_plugins.denoisers.precomputed import Precomputed
from denoisebench_plugins.support.formats.exchange import tag_of

Y = np.random.default_rng(0).random((4, 6))


@pytest.fixture
def suite(tmp_path):
    (data := tmp_path / "data").mkdir()
    np.save(data / "=gray.npy", Y)
    np.save(data / "colour.npy", np.dstack([Y, Y / 2, Y / 3]))
    np.save(data / "signal.npy", Y.ravel())
    settings = {
        "sources": [{"use": "files", "with": {"path": "data"}}],
        "noise": {"sigma": [0, 0.5]},
        "repeats": 2,
        "denoisers": ["identity", {"use": "precomputed", "with": {"path": "out"}}],
        "metrics": ["mse"],
    }
    (path := tmp_path / "suite.yaml").write_text(yaml.safe_dump(settings))
    return path


def exported(suite, *options):
    folder = suite.parent / "out"
    CliRunner().invoke(export, [str(suite), str(folder), *options], catch_exceptions=False)
    with (folder / "index.csv").open() as stream:
        return folder, list(csv.DictReader(stream))


@pytest.mark.parametrize("suffix", ["npy", "mat", "tiff"])
def test_inputs_come_back_exactly(suite, suffix):
    folder, index = exported(suite, "--format", suffix)
    denoiser = Precomputed(path=folder)
    assert len(index) == 12
    for row, case in zip(index, denoisebench.noisy_inputs(suite), strict=True):
        assert float(row["sigma"]) == case.sigma
        assert (folder / row["file"]).is_file()
        assert not row["item"].startswith("=")
        np.testing.assert_array_equal(denoiser(case.noisy, case.sigma), case.noisy, strict=True)
    with pytest.raises(InputError, match="not empty"):
        exported(suite)


def test_outputs_are_scored_and_an_edit_to_one_is_seen(suite, tmp_path):
    folder, index = exported(suite, "--format", "mat")

    def changed_scores():
        results = denoisebench.run(suite, out=tmp_path / "run", jobs=1).results
        assert set(results.status) == {"ok"}
        scores = results.pivot(index=["item", "level", "repeat"], columns="denoiser", values="mse")
        return (scores.precomputed != scores.identity).sum()

    assert changed_scores() == 0
    noisy = loadmat(path := folder / index[-1]["file"])["noisy"]
    savemat(path, {"noisy": noisy, "estimate": noisy / 2})
    assert changed_scores() == 1


def test_an_8_bit_output_may_have_a_name_of_its_own(tmp_path):
    Image.new("L", (6, 4), 51).save(tmp_path / f"dncnn_{tag_of(Y)}_out.png")
    np.testing.assert_array_equal(Precomputed(path=tmp_path)(Y, 0.1), np.full((4, 6), 0.2))


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ({tag_of(np.nextafter(Y, 2)): Y}, "no output with"),
        ({tag_of(Y): Y.T}, r"\(4, 6\), not \(6, 4\)"),
        ({tag_of(Y): 255 * Y}, "from 0 to 1"),
        ({tag_of(Y): Y, f"{tag_of(Y)} copy": Y}, "the same input"),
    ],
)
def test_a_wrong_output_is_never_scored(tmp_path, outputs, cause):
    for name, values in outputs.items():
        np.save(tmp_path / f"{name}.npy", values)
    with pytest.raises(InputError, match=cause):
        Precomputed(path=tmp_path)(Y, 0.1)


def test_precomputed_is_suggested_only_where_it_can_score(suite, tmp_path):
    def said(name, source):
        settings = {"sources": [source], "denoisers": ["identity"], "metrics": ["mse"]}
        suite.write_text(yaml.safe_dump(settings))
        arguments = [str(suite), str(tmp_path / name)]
        return CliRunner().invoke(export, arguments, catch_exceptions=False).output

    np.save(tmp_path / "again.npy", Y.ravel()[::-1])
    options = {"path": "data/signal.npy"}
    once = said("once", {"use": "noisy", "with": options})
    twice = said("twice", {"use": "noisy", "with": options | {"captures": "again.npy"}})
    assert "no second capture" in once
    assert "use: precomputed" not in once
    assert "use: precomputed" in twice
