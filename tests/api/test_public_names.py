import ast
import re
import subprocess
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

import denoisebench

ROOT = Path(__file__).parents[2]
CORE = """
    Dataset Exhibit FloatArray InputError Manifest NoiseModel NoisyInput Pair Preview Range Run
    Skip Synthetic Unavailable __version__ cache_folder check component denoise digest
    estimate_noise estimate_sigma hookimpl is_offline kernel load noisy_inputs run stabilised
    Approximation
    LAYOUTS OPPONENT is_colour layout_of spatial_axes
    Noisy Risk RiskEstimator
""".split()  # noqa: SIM905
BUILT_INS = {
    "denoisers.qmap_learned": ["QmapLearned"],
    "sources.markov": ["markov"],
    "models.structured.information_dimension": ["information_dimension"],
    "models.sparse.increments": ["marginal", "joint", "conditional", "log_prior"],
    "models.sparse.innovations": ["Gaussian", "ImpulsivePoisson", "AlphaStable"],
    "models.sparse.levy_khintchine": ["levy_exponent", "characteristic_form"],
    "models.sparse.operators": ["Operator"],
    "models.sparse.process": ["SparseProcess"],
    "models.sparse.stable": ["stable_density"],
}


def test_the_public_names_are_pinned():
    assert sorted(denoisebench.__all__) == sorted(CORE)
    assert all(getattr(denoisebench, name) is not None for name in CORE)
    for module, names in BUILT_INS.items():
        assert set(names) <= set(vars(import_module(f"denoisebench_plugins.{module}")))


def test_the_manual_lists_them_all_and_imports_no_other():
    listing = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    for name in [*CORE, *BUILT_INS, *(name for names in BUILT_INS.values() for name in names)]:
        assert re.search(rf"`{name}[`(]", listing), name
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        text = page.read_text(encoding="utf-8")
        for module, names in re.findall(
            r"^from denoisebench_plugins\.(\S+) import (.*)", text, re.M
        ):
            assert set(names.split(", ")) <= set(BUILT_INS[module])
        assert "from denoisebench." not in text


def test_no_two_classes_of_the_core_share_a_name():
    trees = (ast.parse(file.read_bytes()) for file in ROOT.glob("denoisebench/**/*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if type(node) is ast.ClassDef)
    assert [name for name, count in names.items() if count > 1] == []


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from denoisebench.cli import main; main(['--help'], standalone_mode=False); "
        "print({'numpy', 'pandas', 'pydantic', 'numba', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("set()\n")
    assert "broken" not in done.stdout
