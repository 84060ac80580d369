"""Metrics and readers."""

from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
import pytest
import soundfile
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from denoisebench_plugins.denoisers.precomputed import Precomputed
from denoisebench_plugins.metrics.mse import mse
from denoisebench_plugins.metrics.mse_ratio import mse_ratio
from denoisebench_plugins.metrics.psnr import psnr
from denoisebench_plugins.metrics.snr_gain import snr_gain
from denoisebench_plugins.metrics.ssim import ssim
from denoisebench_plugins.sources.files import files
from denoisebench_plugins.sources.samples import samples
from denoisebench_plugins.support.formats.exchange import tag_of

OURS = {
    "PSNR": partial(psnr, data_range=(0, 1)),
    "SSIM": partial(ssim, data_range=(0, 1)),
    "MSE": mse,
    "MSE/σ²": partial(mse_ratio, sigma=0.1),
    "SNR gain": lambda clean, noisy: snr_gain(clean, noisy, noisy=noisy),
}
PEERS = {
    "PSNR": partial(peak_signal_noise_ratio, data_range=1),
    "SSIM": partial(
        structural_similarity, data_range=1, gaussian_weights=True, use_sample_covariance=False
    ),
}


@pytest.fixture(params=[64, 512])
def side(request):
    return request.param


def time_on_images(benchmark, job, function, side):
    benchmark.group = f"{job}, {side}×{side}"
    images = cycle(np.random.default_rng(0).random((4, 2, side, side)))
    benchmark.pedantic(function, setup=lambda: (tuple(next(images)), {}), rounds=30)


@pytest.mark.parametrize("name", OURS)
def test_metric(benchmark, name, side):
    time_on_images(benchmark, name, OURS[name], side)


@pytest.mark.parametrize("name", PEERS)
def test_metric_of_scikit_image(benchmark, name, side):
    benchmark.extra_info.update(peer="scikit-image", must=1, aim=2)
    time_on_images(benchmark, name, PEERS[name], side)


def test_precomputed(benchmark, tmp_path, side):
    for y, estimate in np.random.default_rng(0).random((4, 2, side, side)):
        np.save(tmp_path / f"{tag_of(y)}.npy", estimate)
    denoiser = Precomputed(path=tmp_path)
    time_on_images(benchmark, "precomputed", lambda y, _: denoiser(y, 0.1), side)


@pytest.mark.parametrize("suffix", ["png", "tif", "npy", "wav", "csv"])
def test_files(benchmark, tmp_path, suffix, side):
    benchmark.group = f"reading {suffix}, {side**2:,} samples"
    values, path = np.random.default_rng(0).random((side, side)), tmp_path / f"a.{suffix}"
    if suffix == "npy":
        np.save(path, values)
    elif suffix == "wav":
        soundfile.write(path, values.ravel(), 8000)
    elif suffix == "csv":
        pd.DataFrame({"x": values.ravel()}).rename_axis("t").to_csv(path)
    else:
        Image.fromarray((255 * values).astype(np.uint8)).save(path)
    column = "x" if suffix == "csv" else None
    benchmark.pedantic(
        lambda: files(path=path, column=column).load(path.name), rounds=3, warmup_rounds=1
    )


@pytest.mark.parametrize("name", ["text", "astronaut"])
def test_samples(benchmark, name):
    benchmark.group = f"loading the sample {name}"
    benchmark.pedantic(lambda: samples(items=name).load(name), rounds=5)
