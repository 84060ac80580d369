import numpy as np
import pytest
from scipy.fft import dct, dctn, idctn
from scipy.signal import correlate

from denoisebench import InputError, Skip, denoise
from denoisebench_plugins.denoisers.hard_threshold import hard_threshold
from denoisebench_plugins.support.imaging.sliding_dct import threshold_blocks
from tests.plugins.support.imaging.pictures import (
    SKEWED,
    average_blocks,
    coefficient_variances,
    noisy_plane,
    with_noise,
)


def threshold_slowly(y, variances):
    padded = np.pad(y, 7, mode="symmetric")
    estimates = []
    for row, column in np.ndindex(20, 25):
        spectrum = dctn(padded[row : row + 8, column : column + 8], norm="ortho")
        kept = abs(spectrum) > 2.7 * np.sqrt(variances)
        kept[0, 0] = True
        estimates.append(
            (row, column, idctn(kept * spectrum, norm="ortho"), 1 / np.sum(kept * variances))
        )
    return average_blocks(padded.shape, estimates)[7:-7, 7:-7]


def test_an_image_agrees_with_a_block_by_block_dct():
    y = noisy_plane(13, 18).astype(float)
    np.testing.assert_allclose(hard_threshold(y, 1), threshold_slowly(y, 1), atol=1e-4)


def test_correlated_noise_gives_each_coefficient_its_own_threshold():
    y = noisy_plane(13, 18)
    [variances] = coefficient_variances(SKEWED, dct(np.eye(8), axis=0, norm="ortho"))
    [estimate] = threshold_blocks(y[None], correlate(SKEWED, SKEWED)[None], threshold=2.7)
    np.testing.assert_allclose(estimate, threshold_slowly(y, variances), atol=1e-4)


def test_samples_are_kept_or_zeroed():
    y = np.array([0.4, -0.6, 0.5, 2.0])
    assert list(hard_threshold(y, 0.25, threshold=2, basis="samples")) == [0, -0.6, 0, 2]


def test_haar_keeps_a_jump_and_drops_a_ripple():
    y = np.array([0.1, -0.1, 0.0, 0.0, 5.0, 5.0, 4.9, 5.1])
    np.testing.assert_allclose(hard_threshold(y, 0.1, basis="haar"), [0] * 4 + [5] * 4, atol=1e-12)


@pytest.mark.parametrize(("shape", "basis"), [(np.asarray, "samples"), (np.cumsum, "haar")])
def test_auto_takes_the_sparser_basis(shape, basis):
    rng = np.random.default_rng(1)
    clean = shape(rng.random(1001) * (rng.random(1001) < 0.03))
    y = with_noise(clean, 0.02)
    estimate = hard_threshold(y, 0.02)
    assert np.array_equal(estimate, hard_threshold(y, 0.02, basis=basis))
    assert np.mean((estimate - clean) ** 2) < 0.5 * 0.02**2


def test_a_basis_does_not_apply_to_an_image():
    with pytest.raises(Skip, match="only to signals"):
        hard_threshold(np.eye(9), 0.1, basis="haar")


@pytest.mark.parametrize("basis", ["bior1.5", "Haar"])
def test_a_bad_basis_is_refused_with_the_choices(basis):
    with pytest.raises(InputError, match="db1 to db38"):
        denoise("hard-threshold", np.ones(9), sigma=0.1, basis=basis)
