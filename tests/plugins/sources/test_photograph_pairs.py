import numpy as np
import pytest

from denoisebench import Unavailable
from denoisebench_plugins.sources.photograph_pairs import cc15, polyu


def test_cc15_has_its_published_noise(data_folder):
    photographs = cc15()
    pairs = map(photographs.load, photographs.names)
    psnrs = [-10 * np.log10(np.mean((pair.noisy - pair.clean) ** 2)) for pair in pairs]
    assert (len(psnrs), np.mean(psnrs)) == pytest.approx((15, 33.41), abs=0.005)


def test_each_of_polyu_has_a_name_of_its_own(data_folder):
    photographs = polyu()
    assert len(photographs.names) == 100
    pair = photographs.load("nikond800_iso5000_plant_4")
    assert (pair.clean.shape, pair.noisy.shape, pair.sigma) == ((512, 512, 3), (512, 512, 3), None)


def test_offline_names_the_missing_file(tmp_path, monkeypatch):
    monkeypatch.setenv("DENOISEBENCH_DATA", str(tmp_path))
    with pytest.raises(Unavailable, match=r"d600_iso3200_1_real\.png.*MCWNNM"):
        cc15(items="d600_iso3200_1")
