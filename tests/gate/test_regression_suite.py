from pathlib import Path

import yaml

from denoisebench.components.registry import Registry

SUITE = Path(__file__).parents[2] / "suites/regression.yaml"


def test_it_guards_every_built_in_denoiser_that_can_run_anywhere():
    listings = Registry().listings("denoiser")
    built_in = {each.name for each in listings if each.target.startswith("denoisebench_plugins.")}
    guarded = set(yaml.safe_load(SUITE.read_bytes())["denoisers"])
    # Published weights cannot be shipped. tests/plugins/denoisers/test_published_networks.py holds
    # the networks to a plain twin on weights of its own, and to their scores if it has the data.
    need_weights = {"dncnn", "ffdnet", "network"}
    assert built_in - guarded == {"bm3d-reference", "bm4d-reference", "precomputed", *need_weights}
