import subprocess
import sys

import denoisebench

PUBLIC = """
    Dataset Exhibit FloatArray InputError NoiseModel Pair Range Run Skip Synthetic Unavailable
    cache_folder check component denoise digest estimate_noise estimate_sigma hookimpl is_offline
    kernel noisy_inputs run stabilised
""".split()  # noqa: SIM905


def test_the_public_names_are_pinned():
    assert sorted(denoisebench.__all__) == sorted(PUBLIC)
    assert all(getattr(denoisebench, name) is not None for name in PUBLIC)


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from denoisebench.cli import main; main(['--help'], standalone_mode=False); "
        "print({'numpy', 'pandas', 'pydantic', 'numba', 'rich'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("set()\n")
    assert "broken" not in done.stdout
