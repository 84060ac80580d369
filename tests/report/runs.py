"""Runs made by hand, so that report tests know every score."""

from contextlib import contextmanager

import numpy as np
import pandas as pd

from denoisebench.results.manifest import (
    Manifest,
    MethodRecord,
    MetricRecord,
    NoiseRecord,
    SourceRecord,
)
from denoisebench.results.row import rows_of
from denoisebench.results.run import Preview, Run
from denoisebench.suite.schema import ProtocolSection

PSNR = MetricRecord(name="psnr", use="psnr", params={}, better="higher", unit="dB")
MSE = MetricRecord(name="mse", use="mse", params={}, better="lower", unit="")


def make_run(
    scores,
    *,
    levels=(10, 25),
    sources=("photos",),
    metric=PSNR,
    optimal=None,
    tuning=None,
    previews=(),
    **manifest,
):
    """`scores` maps each method to an array that broadcasts to (level, item, repeat)."""
    tuning = tuning or {}
    values = np.stack(np.broadcast_arrays(np.empty((len(levels), 1, 1)), *scores.values())[1:], -1)
    _, items, repeats, _ = values.shape
    names = [f"item{index}" for index in range(items)]
    results = pd.MultiIndex.from_product(
        [sources, levels, names, range(repeats), list(scores)],
        names=["source", "level", "item", "repeat", "method"],
    ).to_frame(index=False)
    results = results.assign(
        sigma=results["level"] / 255,
        denoiser=results["method"],
        params="{}",
        tuning=results["method"].map(lambda name: tuning.get(name, "fixed")),
        status="ok",
        message="",
        seconds=0.01 * (1 + results.index % len(scores)),
        noise_checksum=0.0,
        noise="gaussian",
        told_noise="",
        told_sigma=np.nan,
        scored_by="clean data",
        risk_estimate="",
        **{metric.name: np.tile(values.ravel().astype(float), len(sources))},
    )
    item = {"shape": (8, 8), "sha256": "", "checksum": 0.0}
    fields = {
        "name": "trial",
        "description": "A comparison.",
        "created": "2026-01-01T00:00:00+00:00",
        "seconds": 1.0,
        "seed": 0,
        "repeats": repeats,
        "protocol": ProtocolSection(),
        "sources": [
            SourceRecord(
                label=label,
                use="files",
                params={},
                kinds=["gray"],
                data_range=(0, 1),
                synthetic=False,
                real_noise=False,
                items=dict.fromkeys(names, item),
                notes=[],
                citation="",
                terms="",
            )
            for label in sources
        ],
        "noises": [
            NoiseRecord(
                name="gaussian",
                use="gaussian",
                params={},
                scale="sigma255",
                levels=list(levels),
                blind=False,
            )
        ],
        "methods": [
            MethodRecord(
                name=name,
                label=name,
                use=name,
                params={},
                tuning=tuning.get(name, "fixed"),
                optimal=name == optimal,
                timed=True,
                citation="",
            )
            for name in scores
        ],
        "metrics": [metric],
        "expect": [],
        "left_out": [],
        "notes": [],
        "exhibits": [],
        "reused": 0,
        "suite": {},
        "versions": {"denoisebench": "0.1.0"},
        "machine": {"cores": 2},
    }
    manifest = Manifest(**fields | manifest)
    results = results.assign(**dict.fromkeys(manifest.swept))
    return Run(rows_of(results, manifest), manifest, previews)


@contextmanager
def editing(run):
    """Change a run in place, by editing its data frame."""
    yield run.results
    run.rows[:] = rows_of(run.results, run.manifest)


def noisy_scores(means, *, levels=2, items=8, repeats=2, seed=0):
    """Items differ far more than methods do, as they do in practice."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(0, 2, (1, items, 1)) - np.linspace(0, 3, levels)[:, None, None]
    return {
        name: mean + shared + rng.normal(0, 0.05, (levels, items, repeats))
        for name, mean in means.items()
    }


def make_preview(shape, methods, *, source="photos"):
    rng = np.random.default_rng(0)
    clean = np.linspace(0, 1, np.prod(shape)).reshape(shape).round(1)
    noise = rng.normal(0, 0.1, shape)
    estimates = {name: clean + noise / (2 + index) for index, name in enumerate(methods)}
    return Preview(source, "item0", 25, clean, clean + noise, estimates, "gaussian")


def spoil(run, rows, status, message):
    """Give a status to the rows that a query selects."""
    with editing(run) as results:
        chosen = results.eval(rows)
        results.loc[chosen, ["status", "message"]] = status, message
        results.loc[chosen, run.manifest.metrics[0].name] = np.nan
