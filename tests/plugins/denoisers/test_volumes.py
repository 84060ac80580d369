import numpy as np
import pytest
from skimage.metrics import structural_similarity
from skimage.restoration import denoise_nl_means, denoise_tv_chambolle

import denoisebench
from denoisebench import InputError, NoiseModel, Skip
from denoisebench_plugins.metrics.ssim import ssim
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.impulse import impulse
from denoisebench_plugins.noises.poisson import poisson
from denoisebench_plugins.sources.phantom import phantom

CLEAN = phantom(side=32, bodies=4).draw(np.random.default_rng(0))[4:-4, 2:]
NOISY = np.random.default_rng(1).normal(CLEAN, 0.1)


def error(estimate):
    return np.mean((estimate - CLEAN) ** 2)


def test_tv_is_the_minimiser_that_scikit_image_converges_to():
    y = NOISY[8:14, 10:17, 10:18]
    expected = denoise_tv_chambolle(y, weight=0.05, eps=0, max_num_iter=1000)
    np.testing.assert_allclose(denoisebench.denoise("tv", y, 0.1, tau=0.1), expected, atol=2e-3)


def test_nl_means_is_that_of_scikit_image():
    y = NOISY[:10, :12, :14]
    expected = denoise_nl_means(y, 3, 3, 0.065, sigma=0.1)
    inside = (slice(4, -4),) * 3  # The edges are mirrored in another way.
    estimate = denoisebench.denoise("nl-means", y, 0.1)
    np.testing.assert_allclose(estimate[inside], expected[inside], atol=1e-6)


def test_ssim_is_that_of_scikit_image():
    settings = {"gaussian_weights": True, "use_sample_covariance": False, "data_range": 1}
    expected = structural_similarity(CLEAN, NOISY, **settings)
    assert ssim(CLEAN, NOISY, data_range=(0, 1)) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("name", ["wavelet", "tv"])
def test_the_third_axis_helps(name):
    whole, sliced = (denoisebench.denoise(name, NOISY, 0.1, by_slice=by) for by in (False, True))
    np.testing.assert_array_equal(sliced[7], denoisebench.denoise(name, NOISY[7], 0.1))
    assert error(whole) < 0.9 * error(sliced) < 0.5 * error(NOISY)


@pytest.mark.parametrize("name", ["wavelet", "ti-wavelet"])
@pytest.mark.parametrize("noise", [correlated, poisson, impulse])
def test_every_noise_model_fits_a_volume(name, noise):
    more = {"data_range": (0, 1)} if noise is impulse else {}
    noisy, model = noise(CLEAN, 0.1, rng=np.random.default_rng(0), **more)
    assert error(denoisebench.denoise(name, noisy, noise=model)) < 0.5 * error(noisy)


@pytest.mark.parametrize("part", [np.s_[:], np.s_[..., :6], np.s_[:2]])
def test_the_noise_is_estimated(part):
    model = denoisebench.estimate_noise(NOISY[part])
    assert (model.kind, model.sigma) == ("white", pytest.approx(0.1, rel=0.1))


def test_a_denoiser_gets_volumes_only_if_it_asks():
    def shapes(y, sigma):
        return np.full(y.shape, y.ndim)

    with pytest.raises(Skip, match="by_slice"):
        denoisebench.denoise(shapes, NOISY, 0.1)
    assert (denoisebench.denoise(shapes, NOISY, 0.1, by_slice=True) == 2).all()


def test_three_slices_are_not_taken_for_colours():
    y = NOISY[..., :3]
    estimate = denoisebench.denoise("tv", y, noise=NoiseModel(0.1), layout="volume", by_slice=True)
    np.testing.assert_array_equal(estimate[..., 1], denoisebench.denoise("tv", y[..., 1], 0.1))


@pytest.mark.parametrize("shape", [(600, 2), (3, 40, 40), (40, 40, 4)])
def test_a_lone_array_that_may_hold_channels_needs_a_layout(shape):
    with pytest.raises(InputError, match="layout="):
        denoisebench.denoise("identity", np.zeros(shape), 0.1)


def test_bm4d_takes_a_volume_thinner_than_its_blocks():
    pytest.importorskip("bm4d")
    y = NOISY[:2, :8, :8]
    estimate = denoisebench.denoise("bm4d-reference", y, 0.1, layout="volume")
    assert estimate.std() < y.std() / 2
