"""Ranking with no clean data, against the truth: `python scripts/no_reference.py develop|report`.

Each noisy item is scored twice with the same estimates: as a pair, and alone. It prints the PSNR
that the estimated winner loses to the true one, and how often the 95% intervals of differences
hold the truth. An item with no ranking loses what `identity` does.

`develop` is what the method was developed on. It needs the data of `panel.py`.
"""

import sys
from dataclasses import replace
from itertools import combinations, islice

import numpy as np
from panel import panel, picture
from scipy.ndimage import gaussian_filter

import denoisebench
from denoisebench import Dataset, Noisy, Pair
from denoisebench.analysis.scores import tabulate
from denoisebench.results.row import grouped

COMMON = ["identity", "gaussian-blur", "median", "wavelet", "ti-wavelet", "hard-threshold", "tv"]
FOR_SIGNALS = [*COMMON, "savitzky-golay", "lmmse", "potts", "spectral-filter"]
FOR_IMAGES = [*COMMON, "bm3d"]


def noises(rng):
    """Each draws noise of about σ, on data that runs from 0 to 1."""

    def white(clean, sigma):
        return rng.normal(clean, sigma)

    def photon(clean, sigma):
        count = sigma**2 / clean.mean()
        return count * rng.poisson(clean / count)

    def correlated(clean, sigma):
        noise = gaussian_filter(rng.standard_normal(clean.shape), 1)
        return clean + sigma * noise / noise.std()

    return {"white": white, "photon": photon, "correlated": correlated}


def groups(half):
    """By name: the denoisers, and for each item its clean data and one or two captures."""
    rng = np.random.default_rng(2 * half)
    folder, count, corner = [("mcmaster", 18, 122), ("cbsd68", 24, 32)][half]
    photographs = [picture(folder, at, "L")[corner:, corner:][:256, :256] for at in range(count)]
    signals = [clean[:8000] for _, clean, _ in islice(panel(half), 15) if np.ptp(clean[:8000])]
    signals = [0.1 + 0.8 * (each - each.min()) / np.ptp(each) for each in signals]
    for kind, denoisers, items, sigmas in [
        ("Photographs", FOR_IMAGES, photographs, (0.02, 0.05, 0.1)),
        ("Signals", FOR_SIGNALS, signals * 3, [s for s in (0.02, 0.05, 0.1) for _ in signals]),
    ]:
        levelled = [(clean, sigmas[at % len(sigmas)]) for at, clean in enumerate(items)]
        for name, add in noises(rng).items():
            yield f"{kind}, {name}", denoisers, [(x, add(x, sigma)) for x, sigma in levelled]
        twice = [(x, add(x, sigma), add(x, sigma)) for x, sigma in levelled]
        yield f"{kind}, correlated, two captures", denoisers, twice
    folder, indices = [("cc15", range(15)), ("polyu", range(1, 100, 5))][half]
    pairs = [
        [picture(folder, at, "RGB", f"*_{end}.*") for end in ("mean", "real")] for at in indices
    ]
    yield folder, FOR_IMAGES, pairs


def scored(denoisers, items):
    """For each item, its standing."""
    named = {str(at): item for at, item in enumerate(items)}

    def source():
        return Dataset(list(named), named.get, data_range=(0, 1))

    suite = {"sources": [source], "denoisers": denoisers, "metrics": ["psnr"]}
    run = denoisebench.run(suite, jobs=1)
    by_item = grouped(run.rows, "item").values()
    return [tabulate(replace(run, rows=rows))[0].ranking for rows in by_item]


if __name__ == "__main__":
    print("| Data | Items | Mean loss (dB) | Worst | Unranked | Coverage | Winners named | Right |")
    print("| --- " * 8 + "|")
    for name, denoisers, items in groups(["develop", "report"].index(sys.argv[1])):
        if "".join(sys.argv[2:]) not in name:
            continue
        truths = scored(denoisers, [Pair(clean, noisy) for clean, noisy, *_ in items])
        estimates = scored(denoisers, [Noisy(noisy, more) for _, noisy, *more in items])
        losses, covered, right = [], [], []
        for measured, estimated in zip(truths, estimates, strict=True):
            truth = measured.average.value[:, 0]
            losses.append(truth.max() - truth[estimated.order[0, 0]])
            if estimated.best.any():
                right.append(losses[-1] < 0.005)
            differences = [estimated.difference(other) for other in range(len(truth))]
            for one, other in combinations(range(len(truth)), 2) if estimated.ranked.any() else ():
                low, high = differences[other].low[one, 0], differences[other].high[one, 0]
                covered.append(low - 1e-9 <= truth[one] - truth[other] <= high + 1e-9)
        print(
            f"| {name} | {len(items)} | {np.mean(losses):.2f} | {max(losses):.2f} "
            f"| {sum(not each.ranked.any() for each in estimates)} "
            f"| {np.mean(covered):.0%} | {len(right)} | {sum(right)} |",
            flush=True,
        )
