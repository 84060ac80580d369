from itertools import product

import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

from denoisebench import InputError
from denoisebench_plugins.denoisers.qmap_patch import QmapPatch
from denoisebench_plugins.denoisers.qmap_patch.prior import BITS, learn_prior
from denoisebench_plugins.denoisers.qmap_patch.search import project
from denoisebench_plugins.denoisers.qmap_patch.trie import build_trie
from tests.plugins.support.imaging.pictures import photograph, psnr, with_noise


def fitted(**options):
    denoiser = QmapPatch(**options)
    denoiser.fit([photograph("coffee"), photograph("cat", colour=True)])
    return denoiser


@given(st.integers(0, 2**32), st.integers(1, 200), st.floats(0.01, 20))
def test_the_search_agrees_with_trying_every_code(seed, seen, penalty):
    rng = np.random.default_rng(seed)
    sizes = (16, 3, 2, 3)
    edges = np.full((4, 17), np.inf, np.float32)
    for row, size in zip(edges, sizes, strict=True):
        row[:size] = [-np.inf, *np.sort(rng.normal(size=size - 1))]
    every = np.array(list(product(*map(range, sizes))), np.uint8)
    chosen = np.sort(rng.choice(len(every), seen, replace=False))
    weights = np.zeros(len(every))
    weights[chosen] = -np.log2(1 + rng.zipf(1.5, seen))
    patches = rng.normal(scale=1.5, size=(70, 4)).astype(np.float32)

    trie = build_trie(every[chosen], weights[chosen])
    found = patches.copy()
    project(found, edges, every[chosen], trie, penalty=penalty)

    low, high = edges[range(4), every], edges[range(4), every + 1]
    patches, found = patches[:, np.newaxis], found[:, np.newaxis]
    costs = ((patches - np.clip(patches, low, high)) ** 2).sum(axis=2) + penalty * weights
    inside = ((low <= found) & (found <= high)).all(axis=2)
    reached = ((patches - found) ** 2).sum(axis=2) + np.where(inside, penalty * weights, np.inf)
    np.testing.assert_allclose(reached.min(axis=1), costs.min(axis=1), rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("sigma", [0.05, 0.003])
def test_an_image_agrees_with_a_patch_by_patch_search(sigma):
    denoiser = fitted(patches=500)
    y = with_noise(photograph("camera")[150:159, 250:261], sigma)
    prior = denoiser._prior
    low, high = prior.edges[range(12), prior.codes], prior.edges[range(12), prior.codes + 1]
    haar = np.concatenate(pywt.wavedec(np.eye(4), "haar", axis=0))
    kept = [(i, total - i) for total in (1, 2, 3, 4) for i in range(4) if 0 <= total - i < 4]
    basis = np.array([np.outer(haar[i], haar[j]).ravel() for i, j in kept])
    unseen = 1 / (prior.counts.sum() + 2**28)
    weights = -np.log2([*prior.probabilities, unseen])

    padded = np.pad(y, 3, mode="symmetric")
    total = np.zeros_like(padded)
    for row, column in np.ndindex(12, 14):
        patch = padded[row : row + 4, column : column + 4].ravel()
        candidates = np.vstack([np.clip(basis @ patch, low, high), basis @ patch])
        costs = ((candidates - basis @ patch) ** 2).sum(axis=1) + 3 * sigma**2 * weights
        finest = patch - patch.mean() - basis @ patch @ basis
        gain = max(1 - (12 + 4 * sigma**2 / prior.finest_energy) * sigma**2 / (finest @ finest), 0)
        estimate = patch.mean() + candidates[costs.argmin()] @ basis + gain * finest
        total[row : row + 4, column : column + 4] += estimate.reshape(4, 4) / 16
    np.testing.assert_allclose(denoiser(y, sigma, strength=3), total[3:-3, 3:-3], atol=1e-6)


@pytest.mark.parametrize(
    ("layout", "sizes", "share"),
    [("zero-centred", [15, 7, 3, 3], 0.3), ("equal-mass", [16, 8, 4, 2], 1 / 16)],
)
def test_the_quantiser_fits_in_28_bits(layout, sizes, share):
    image = np.random.default_rng(0).random((200, 200))
    prior = learn_prior([image], cells=layout, patches=40_000)
    cells = np.isfinite(prior.edges).sum(axis=1) + 1
    assert list(cells) == list(np.repeat(sizes, [2, 3, 4, 3]))
    assert cells.prod() <= 2 ** BITS.sum() == 2**28
    assert prior.counts.sum() == 40_000
    assert prior.counts[prior.codes[:, 0] == 7].sum() / 40_000 == pytest.approx(share, rel=0.15)


def test_a_cell_around_zero_beats_equal_mass_cells():
    clean = photograph("camera")[60:188, 150:278]
    y = with_noise(clean, 0.1)
    centred, equal = (
        psnr(clean, fitted(cells=cells, patches=200_000)(y, 0.1))
        for cells in ("zero-centred", "equal-mass")
    )
    assert centred > equal > psnr(clean, y) + 1


@pytest.mark.parametrize("level", [0.1, 1, 3])
def test_fine_texture_survives_faint_noise(level):
    clean = photograph("camera")[400:496, 300:396]
    y = with_noise(clean, level / 255)
    assert psnr(clean, fitted(patches=20_000)(y, level / 255)) > psnr(clean, y) - 0.05


def test_the_exhibit_is_a_falling_curve_from_the_likeliest_code_to_the_last():
    denoiser = fitted(patches=20_000)
    [exhibit] = denoiser.exhibits()
    ranks, probabilities = exhibit.columns.values()
    counts = denoiser._prior.counts
    assert 100 < len(ranks) <= 300
    assert (ranks[0], ranks[-1]) == (1, len(counts))
    assert probabilities == sorted(probabilities, reverse=True)
    assert probabilities[0] == (counts.max() + 1) / (20_000 + 2**28)


def test_a_flat_training_image_gives_a_usable_prior():
    denoiser = QmapPatch(patches=100)
    denoiser.fit([np.ones((4, 4))])
    assert denoiser(with_noise(np.zeros((30, 30)), 1), 1, strength=10).std() < 0.3


@pytest.mark.parametrize("items", [[], [np.ones((3, 50))], [np.ones(50)]])
def test_training_needs_a_whole_patch(items):
    with pytest.raises(InputError, match="at least 4×4"):
        QmapPatch().fit(items)
