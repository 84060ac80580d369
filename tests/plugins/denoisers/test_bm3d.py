import numpy as np
import pytest
from PIL import Image
from scipy.signal import correlate

from denoisebench import NoiseModel
from denoisebench_plugins.denoisers.bm3d import bm3d
from denoisebench_plugins.denoisers.bm3d.stages import _filter
from denoisebench_plugins.support.imaging.matching import Matches
from denoisebench_plugins.support.imaging.transforms import bior, dct, matrix_of
from tests.plugins.support.imaging.pictures import (
    SKEWED,
    average_blocks,
    coefficient_variances,
    noisy_plane,
    photograph,
    psnr,
    with_noise,
)


def haar(size):
    if size == 1:
        return np.ones((1, 1))
    return (
        np.vstack([np.kron(haar(size // 2), [1, 1]), np.kron(np.eye(size // 2), [1, -1])]) / 2**0.5
    )


def filter_slowly(noisy, pilot, groups, level, taps):
    forward = matrix_of(bior if pilot is None else dct)
    inverse = np.linalg.inv(forward)

    def spectrum(plane, places):
        blocks = [forward @ plane[y : y + 8, x : x + 8] @ forward.T for y, x in places]
        return np.tensordot(haar(len(places)), blocks, 1)

    for places in groups:
        coefficients = spectrum(noisy, places)
        variances = (
            1 if taps is None else coefficient_variances(taps, forward, places, haar(len(places)))
        )
        if pilot is None:
            gain = 1.0 * (coefficients**2 > level * variances)
        else:
            gain = 1 - level * variances / (spectrum(pilot, places) ** 2 + level * variances)
        gain[0, 0, 0] = 1
        weight = np.sum(gain**2 * variances) ** (-0.5 if pilot is None else -1)
        blocks = inverse @ np.tensordot(haar(len(places)).T, gain * coefficients, 1) @ inverse.T
        yield from ((y, x, block, weight) for (y, x), block in zip(places, blocks, strict=True))


@pytest.mark.parametrize("wiener", [False, True])
@pytest.mark.parametrize("taps", [None, SKEWED], ids=["white", "correlated"])
def test_filtering_agrees_with_plain_matrices(wiener, taps):
    rng = np.random.default_rng(0)
    noisy, pilot = noisy_plane(20, 28), noisy_plane(20, 28, seed=1) if wiener else None
    corners = 28 * rng.integers(13, size=(4, 6, 32)) + rng.integers(21, size=(4, 6, 32))
    corners[..., 0] = np.add.outer(4 * 28 * np.arange(4), 4 * np.arange(6))
    sizes = np.resize([1, 2, 3, 4, 9, 16, 31, 32], (4, 6))
    groups = [
        [divmod(corner, 28) for corner in corners[place][: 2 ** int(np.log2(size))]]
        for place, size in np.ndenumerate(sizes)
    ]
    matches = Matches(corners.astype(np.int32), sizes.astype(np.int32))
    covariance = None if taps is None else correlate(taps, taps)[None]
    fast = _filter(
        noisy[None], pilot[None] if wiener else None, matches, np.array([4.0]), covariance
    )[0]
    slow = average_blocks(noisy.shape, filter_slowly(noisy, pilot, groups, 4.0, taps))
    np.testing.assert_allclose(fast, slow, atol=1e-4)


def test_the_fast_preset_costs_little_quality():
    clean = photograph("camera")[60:250, 150:340]
    y = with_noise(clean, 0.1)
    loss = psnr(clean, bm3d(y, 0.1)) - psnr(clean, bm3d(y, 0.1, preset="fast"))
    assert 0 < loss < 0.3


@pytest.mark.parametrize("colour", [False, True])
def test_it_scores_like_the_reference_package(colour):
    pytest.importorskip("bm3d")
    from denoisebench_plugins.denoisers.bm3d_reference import bm3d_reference

    clean = photograph("astronaut", colour=colour)[60:156, 170:266]
    y = with_noise(clean, 0.1)
    assert psnr(clean, bm3d(y, 0.1)) == pytest.approx(psnr(clean, bm3d_reference(y, 0.1)), abs=0.2)


def test_it_reaches_the_published_mean_on_set12(data_folder):
    paths = sorted((data_folder / "set12").glob("*.png"))
    images = [np.asarray(Image.open(path)) / 255 for path in paths]
    scores = [psnr(x, bm3d(with_noise(x, 25 / 255, i), 25 / 255)) for i, x in enumerate(images)]
    assert np.mean(scores) == pytest.approx(29.97, abs=0.1)


@pytest.mark.parametrize(("peak", "published"), [(1, 20.23), (10, 25.52), (30, 27.30)])
def test_it_reaches_the_published_scores_on_photon_counts(data_folder, peak, published):
    """Mäkitalo and Foi (2013) scale Cameraman's brightest pixel to the peak."""
    clean = np.asarray(Image.open(data_folder / "set12" / "01.png"), float)
    clean /= clean.max()
    y = with_noise(np.random.default_rng(1).poisson(clean * peak) / peak, 0.1)
    noise = NoiseModel(np.std(y - clean), photon=1 / peak, read_noise=0.1)
    assert psnr(clean, bm3d(y, noise.sigma, noise=noise)) > published - 0.1
