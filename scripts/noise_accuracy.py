"""Print the tables of docs/noise.md: what `bm3d` loses by an estimate of the noise.

Give it the folder of CBSD68. It scores the 25th to 48th images, which nothing was developed on.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from denoisebench import NoiseModel, estimate_noise
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.metrics.psnr import psnr
from denoisebench_plugins.noises.camera import camera
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.poisson import poisson
from denoisebench_plugins.sources.photograph_pairs import cc15
from denoisebench_plugins.sources.standard_sets import set12


def white(clean, sigma, *, rng):
    return rng.normal(clean, sigma), NoiseModel(sigma)


def middle_of(path, mode):
    with Image.open(path) as image:
        top, left = (image.height - 256) // 2, (image.width - 256) // 2
        return np.asarray(image.convert(mode))[top : top + 256, left : left + 256] / 255


def score(clean, noisy, model):
    return psnr(clean, bm3d(noisy, model.sigma, noise=model).clip(0, 1), data_range=(0, 1))


def compare(label, images, noise, sigma):
    rng, rows = np.random.default_rng(0), []
    for clean in images:
        noisy, known = noise(clean, sigma, rng=rng)
        found = estimate_noise(noisy)
        is_right_kind = (found.is_white_gaussian, found.correlation is None) == (
            known.is_white_gaussian,
            known.correlation is None,
        )
        scores = [score(clean, noisy, model) for model in (known, found)]
        untouched = psnr(clean, noisy, data_range=(0, 1))
        rows.append([is_right_kind, found.sigma / known.sigma, *scores, untouched])
    right, ratio, told, blind, untouched = np.transpose(rows)
    print(
        f"| {label} | {right.sum():.0f} of {len(images)} | {np.median(ratio):.2f} "
        f"| {told.mean():.2f} | {np.mean(told - blind):.2f} | {np.max(told - blind):.2f} "
        f"| {np.min(blind - untouched):.2f} |"
    )


def main(folder):
    for kind, mode in [("gray", "L"), ("colour", "RGB")]:
        crops = [middle_of(path, mode) for path in sorted(folder.glob("*.png"))[24:48]]
        for name, noise, level in [
            *(("White", white, level) for level in (1, 3, 10, 25)),
            ("Blurred", correlated, 25),
            ("Streaks", partial(correlated, kernel="horizontal"), 25),
            ("`camera`", camera, 10),
        ]:
            compare(f"{name}, σ = {level}, {kind}", crops, noise, level / 255)
    cameraman = set12(items="cameraman").load("cameraman")
    noise = partial(poisson, read_noise=cameraman.max() / 10)
    for peak in (1, 10, 30):
        sigma = np.sqrt(cameraman.mean() * cameraman.max() / peak)
        compare(f"Photons, peak {peak}", [cameraman] * 5, noise, sigma)
    photographs, rows = cc15(), []
    for pair in map(photographs.load, photographs.names):
        found = estimate_noise(pair.noisy)
        error = np.sqrt(np.mean((pair.noisy - pair.clean) ** 2))
        rows.append([found.sigma / error, score(pair.clean, pair.noisy, found)])
    ratios, scores = np.transpose(rows)
    print(f"CC15: {scores.mean():.2f} dB; σ over the truth {np.quantile(ratios, [0, 0.5, 1])}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
