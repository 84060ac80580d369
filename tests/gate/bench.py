"""A small project with one denoiser, and the command line to gate it."""

import numpy as np
import yaml
from click.testing import CliRunner

from denoisebench.cli import main
from denoisebench.results.row import rows_of

DENOISER = """
import numpy as np

def smooth(y, sigma, *, share: float = 0.5):
    estimate = (1 - share) * y + share * (np.roll(y, 1, 0) + np.roll(y, -1, 0)) / 2
    is_wide = y.shape[1] > y.shape[0]
    PLANT
    return estimate

def pictures():
    ramp = np.linspace(0.3, 0.7, 24)
    return {"square": np.tile(ramp, (24, 1)), "wide": np.tile(ramp, (16, 1)), "tall": np.tile(ramp, (32, 1))}
"""  # noqa: E501

SUITE = {
    "name": "toy",
    "sources": [{"use": "mine.py:pictures", "label": "pictures"}],
    "noise": {"sigma255": [10, 25]},
    "denoisers": ["identity", {"use": "mine.py:smooth", "label": "smooth"}],
    "metrics": ["psnr", "mse"],
}


def write_project(folder, plant="pass", **changes):
    (folder / "mine.py").write_text(DENOISER.replace("PLANT", plant))
    (folder / "suite.yaml").write_text(yaml.safe_dump(SUITE | changes))
    return folder / "suite.yaml"


def cli(*arguments):
    return CliRunner().invoke(main, [str(part) for part in arguments], catch_exceptions=False)


def edited(run, rows=None, manifest=None, **columns):
    """A copy of a run in which each of `columns` is set, or mapped, on the rows of a query."""
    results = run.results.copy()
    chosen = results.eval(rows) if rows else np.ones(len(results), dtype=bool)
    for name, change in columns.items():
        results.loc[chosen, name] = (
            change(results.loc[chosen, name]) if callable(change) else change
        )
    copy = run.manifest.model_copy(deep=True)
    if manifest:
        manifest(copy)
    return type(run)(rows_of(results, copy), copy)


def without(run, rows):
    return type(run)(rows_of(run.results[~run.results.eval(rows)], run.manifest), run.manifest)


def gated(run, **gate):
    return edited(run, manifest=lambda manifest: manifest.suite.update(gate=gate))
