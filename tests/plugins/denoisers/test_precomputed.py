from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import denoisebench
from denoisebench_plugins.support.datasets.outputs import NamedOutputs


@pytest.mark.parametrize(
    ("item", "files", "found"),
    [
        ("a.png", ["A.tif", "a_left.tif"], ["A.tif"]),
        ("a_real.jpg", ["a_ours.png", "b_ours.png"], ["a_ours.png"]),
        ("d800_1", ["NLH_d800_1_real.png", "NLH_d800_10_real.png"], ["NLH_d800_1_real.png"]),
        ("a.png", ["a_1.png", "b_1.png"], []),
        ("a.png", ["a_left.png", "b.png"], []),
        ("a.png", ["a.png", "a.tif"], ["a.png", "a.tif"]),
        ("sony_iso3200_door_5", ["Sony_4_160_3200_door_5_x.png"], ["Sony_4_160_3200_door_5_x.png"]),
    ],
)
def test_outputs_match_items_by_name(item, files, found):
    assert NamedOutputs({name: Path(name) for name in files}).of(item) == list(map(Path, found))


def test_released_outputs_are_scored_on_real_pairs_and_never_on_added_noise(tmp_path):
    for name, shift in {"a": 0, "b": 50}.items():
        for end, value in {"mean": 100, "real": 120, "ours": 116}.items():
            image = np.full((16, 16), value + shift, np.uint8)
            Image.fromarray(image).save(tmp_path / f"{name}_{end}.png")
    clean, noisy, ours = (str(tmp_path / f"*_{end}.png") for end in ("mean", "real", "ours"))
    suite = {
        "sources": [
            {"use": "pairs", "with": {"clean": clean, "noisy": noisy, "sigma": 0.1}},
            {"use": "files", "with": {"path": clean}},
        ],
        "noise": {"sigma255": 25},
        "denoisers": [
            {"use": "precomputed", "with": {"path": ours}},
            {"use": "precomputed", "with": {"path": str(tmp_path)}, "label": "mixed"},
        ],
        "metrics": ["psnr"],
    }
    results = denoisebench.run(suite, jobs=1).results
    scored = results[results.status == "ok"]
    assert set(zip(scored.source, scored.method, strict=True)) == {("pairs", "precomputed")}
    assert scored.psnr.tolist() == pytest.approx([24.048] * 2, abs=1e-3)
    assert "the noisy input itself" in results.message[1]
