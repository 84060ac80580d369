import numpy as np
import pytest

from denoisebench import Unavailable
from denoisebench.api.kinds import KINDS
from denoisebench.authoring.conformance import check_results
from denoisebench.components.registry import Registry
from denoisebench.direct import find

# `precomputed` answers only for inputs that were exported, so it has nothing to say to a check.
# `network` is checked where its tests make a model.
ELSEWHERE = {"precomputed", "network"}
BUILT_INS = [
    (kind, listing.name)
    for kind in KINDS
    for listing in Registry().listings(kind)
    if listing.target.startswith("denoisebench_plugins.") and listing.name not in ELSEWHERE
]
DOWNLOADED = {"set12", "bsd68", "cbsd68", "train400", "cc15", "polyu", "kodak24", "mcmaster"}
DOWNLOADED |= {"dncnn", "ffdnet"}


@pytest.mark.parametrize(("kind", "name"), BUILT_INS)
def test_conforms(kind, name, tmp_path, request):
    if name in DOWNLOADED:
        request.getfixturevalue("data_folder")
    if name in ("bm3d-reference", "bm4d-reference", "lpips"):
        pytest.skip(f"slow: run `denoisebench check {name}`")
    np.save(file := tmp_path / "ramp.npy", np.linspace(0, 1, 50))
    np.save(other := tmp_path / "noisy.npy", np.linspace(0.1, 0.9, 50))
    params = {"files": {"path": file}, "pairs": {"clean": file, "noisy": other}}
    params["noisy"] = {"path": other}
    try:
        found = list(check_results(find(kind, name), params.get(name, {})))
    except Unavailable as error:
        if name not in DOWNLOADED:
            raise
        pytest.skip(str(error))
    assert [str(each) for each in found if each.status == "fail"] == []
    # Others may refuse tiny or noiseless input, for a note. Built-ins may not.
    notes = [each for each in found if each.status == "note"]
    assert [str(each) for each in notes if each.check.startswith(("tiny", "sigma of 0"))] == []
