import nibabel
import numpy as np
import pytest

import denoisebench
from denoisebench import Dataset, Pair
from denoisebench.plan.channels import split_channels

LEADS = np.random.default_rng(0).uniform(-0.4, 0.4, (2000, 2))


def run(source, denoisers, **more):
    suite = {"sources": [source], "noise": {"sigma": 0.01}, "denoisers": denoisers}
    return denoisebench.run(suite | {"metrics": ["mse"]} | more, jobs=1)


def test_each_channel_of_a_declared_signal_is_an_item():
    source = Dataset(["a"], lambda name: Pair(LEADS.T, -LEADS.T), layout="signal", score_only=["a"])
    split = split_channels(source)
    assert list(split.names) == list(split.score_only) == ["a:channel 1", "a:channel 2"]
    np.testing.assert_array_equal(split.load("a:channel 2").noisy, -LEADS[:, 1])


def test_a_volume_is_scored_whole_and_shown_by_slices(tmp_path):
    volume = np.random.default_rng(0).integers(50, 200, (10, 12, 14), dtype=np.uint8)
    nibabel.Nifti1Image(volume, np.eye(4)).to_filename(path := tmp_path / "scan.nii.gz")
    sliced = {"use": "hard-threshold", "label": "sliced", "with": {"by_slice": True}}
    source = {"use": "files", "with": {"path": str(path), "crop": [8, 10, 12]}}
    done = run(source, ["identity", "hard-threshold", sliced], protocol={"crop_border": 1})
    assert done.results["status"].tolist() == ["ok", "skipped", "ok"]
    assert done.results["mse"][0] == pytest.approx(1e-4, rel=0.2)
    np.testing.assert_allclose(done.previews[0].clean[:10, :12], volume[2, 1:11, 1:13] / 255)
