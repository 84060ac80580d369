import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter, uniform_filter1d

from denoisebench import InputError, denoise, estimate_noise, estimate_sigma
from denoisebench_plugins.noises.camera import camera
from denoisebench_plugins.sources.photograph_pairs import cc15
from denoisebench_plugins.sources.samples import samples

RAMP = np.tile(np.linspace(0.05, 0.95, 256), (256, 1))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def photograph(name, colour=False):
    return samples(items=name, colour=colour).load(name)[:384, :384]


def at_lag(model, rows, columns):
    middle = len(model.correlation) // 2
    return model.correlation[middle + rows, middle + columns]


@pytest.mark.parametrize("sigma", [5 / 255, 25 / 255])
@pytest.mark.parametrize(("name", "colour"), [("camera", False), ("astronaut", True)])
def test_white_noise_on_a_photograph_is_called_white(name, colour, sigma, rng):
    noisy = rng.normal(photograph(name, colour), sigma)
    model = estimate_noise(noisy)
    assert model.is_white_gaussian
    assert model.origin == "estimated"
    assert model.sigma == estimate_sigma(noisy) == pytest.approx(sigma, rel=0.05)


@pytest.mark.parametrize("name", ["grass", "gravel", "brick"])
@pytest.mark.parametrize("sigma", [0, 3 / 255])
def test_texture_is_not_taken_for_correlated_noise(name, sigma, rng):
    clean = photograph(name)
    model = estimate_noise(rng.normal(clean, sigma))
    assert model.is_white_gaussian
    assert model.sigma < clean.std() / 5


@pytest.mark.parametrize("sigma", [1 / 255, 3 / 255])
def test_a_nearly_gaussian_texture_with_gaps_is_not_noise(sigma, rng):
    model = estimate_noise(rng.normal(photograph("tissue")[:256, :256], sigma))
    assert model.is_white_gaussian
    assert model.sigma < 1.1 * sigma


def test_a_patchy_texture_with_a_direction_is_not_noise(rng):
    texture = gaussian_filter(rng.normal(size=RAMP.shape), (0.6, 1.2))
    strength = np.exp(4 * gaussian_filter(rng.normal(size=RAMP.shape), 3))
    model = estimate_noise(rng.normal(0.1 * strength * texture, 1 / 255))
    assert model.is_white_gaussian
    assert model.sigma < 1.1 / 255


def test_the_estimate_leans_low_where_no_patch_is_free_of_texture(rng):
    noisy = rng.normal(photograph("gravel")[:256, :256], 1 / 255)
    assert 0.5 / 255 < estimate_sigma(noisy) < 1.3 / 255


def test_a_line_is_not_continued_above_what_textured_parts_allow(rng):
    variance = 1e-5 + 2e-4 * np.minimum(RAMP, 0.3)
    texture = 0.05 * gaussian_filter(rng.normal(size=RAMP.shape), 1.2) * (RAMP > 0.3)
    model = estimate_noise(rng.normal(RAMP + texture, np.sqrt(variance)))
    assert model.sigma == pytest.approx(np.sqrt(variance.mean()), rel=0.1)


def test_a_mask_does_not_lower_the_estimate(rng):
    noisy = rng.normal(RAMP, 0.05)
    noisy[np.hypot(*np.indices(RAMP.shape) - 128) > 50] = 0.5
    model = estimate_noise(noisy)
    assert model.is_white_gaussian
    assert model.sigma == pytest.approx(0.05, rel=0.06)


def test_saturation_does_not_lower_the_estimate(rng):
    model = estimate_noise(rng.normal(2 * RAMP - 0.5, 0.05).clip(0, 1))
    assert model.is_white_gaussian
    assert model.sigma == pytest.approx(0.05, rel=0.05)


def test_rounding_adds_a_twelfth_of_a_step_squared(rng):
    model = estimate_noise(np.rint(rng.normal(100 * RAMP, 0.8)))
    assert model.is_white_gaussian
    assert model.sigma == pytest.approx(np.sqrt(0.8**2 + 1 / 12), rel=0.03)


@pytest.mark.parametrize("peak", [0.5, 5, 200])
def test_bare_counts_give_the_size_of_a_photon_exactly(peak, rng):
    model = estimate_noise(rng.poisson(peak * photograph("camera")) / peak)
    assert (model.photon, model.read_noise) == pytest.approx((1 / peak, 0))
    assert model.correlation is None


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("peak", [1, 20])
def test_photon_and_read_noise_are_told_apart(peak, colour, rng):
    clean = photograph("astronaut", colour)
    model = estimate_noise(rng.normal(rng.poisson(peak * clean) / peak, 0.1))
    assert model.photon == pytest.approx(1 / peak, rel=0.1)
    assert model.read_noise == pytest.approx(0.1, rel=0.15)
    assert model.sigma == pytest.approx(np.sqrt(clean.mean() / peak + 0.01), rel=0.04)


def test_any_other_dependence_is_a_curve(rng):
    model = estimate_noise(rng.normal(RAMP, 0.1 * RAMP))
    values = np.array([0.2, 0.5, 0.8])
    assert not model.photon
    np.testing.assert_allclose(np.sqrt(model.variance_at(values)), 0.1 * values, rtol=0.1)


def test_blurred_noise_has_the_correlation_of_its_kernel(rng):
    noise = gaussian_filter(rng.normal(size=(384, 384)), 1, mode="wrap")
    model = estimate_noise(photograph("camera") + 0.1 * noise / noise.std())
    assert model.sigma == pytest.approx(0.1, rel=0.1)
    for lag in [(0, 0), (0, 1), (1, 1), (2, 0), (0, 5)]:
        assert at_lag(model, *lag) == pytest.approx(np.exp(-np.dot(lag, lag) / 4), abs=0.06)
    assert np.fft.fft2(np.fft.ifftshift(model.correlation)).real.min() > -0.01


def test_streaks_keep_their_direction(rng):
    noise = uniform_filter1d(rng.normal(size=RAMP.shape), 5, axis=1, mode="wrap")
    model = estimate_noise(RAMP + 0.1 * noise)
    assert [at_lag(model, 0, 1), at_lag(model, 1, 0)] == pytest.approx([0.8, 0], abs=0.05)


@pytest.mark.parametrize("mixing", [np.diag([0.8, 0.4, 0.6]), np.full((3, 3), 0.3)])
def test_noise_that_is_unequal_or_shared_between_colours(mixing, rng):
    model = estimate_noise(RAMP[..., None] + rng.normal(0, 0.1, (*RAMP.shape, 3)) @ mixing)
    expected = 0.01 * mixing.T @ mixing
    np.testing.assert_allclose(model.sigma**2 * model.correlation[0, 0], expected, atol=3e-4)


def test_a_simulated_cameras_noise_is_found(rng):
    noisy, declared = camera(photograph("astronaut", True), 12 / 255, rng=rng)
    model = estimate_noise(noisy)
    assert model.sigma == pytest.approx(declared.sigma, rel=0.2)
    np.testing.assert_allclose(at_lag(model, 0, 1), at_lag(declared, 0, 1), atol=0.2)


def test_fur_does_not_inflate_a_cameras_noise(rng):
    noisy, declared = camera(photograph("cat", True)[:256, :256], 8 / 255, rng=rng)
    assert estimate_noise(noisy).sigma == pytest.approx(declared.sigma, rel=0.2)


def test_soft_detail_with_gaps_does_not_inflate_faint_noise(rng):
    noisy, declared = camera(photograph("cat", True)[22:278, 97:353], 5 / 255, rng=rng)
    assert estimate_noise(noisy).sigma < 1.2 * declared.sigma


def test_real_cameras_noise_is_found_in_gray(data_folder):
    photographs = cc15()
    for pair in map(photographs.load, photographs.names):
        gray = np.rint(255 * pair.noisy @ [0.299, 0.587, 0.114])
        assert estimate_noise(gray).correlation is not None


def test_real_cameras_noise_is_found(data_folder):
    photographs, ratios = cc15(), []
    for pair in map(photographs.load, photographs.names):
        model = estimate_noise(pair.noisy)
        assert model.correlation is not None
        ratios.append(model.sigma / np.std(pair.noisy - pair.clean))
    assert np.median(ratios) == pytest.approx(1, abs=0.15)
    assert 0.5 < min(ratios) < max(ratios) < 1.3


@pytest.mark.parametrize("beneath", [0, 0.05])
@pytest.mark.parametrize("share", [0.01, 0.3])
def test_impulses_and_the_noise_beneath_them(share, beneath, rng):
    clean = photograph("camera")
    is_hit = rng.random(clean.shape) < share
    noisy = np.where(is_hit, rng.integers(2, size=clean.shape), rng.normal(clean, beneath))
    model = estimate_noise(noisy)
    assert model.impulses == pytest.approx(share, rel=0.2)
    assert model.read_noise == pytest.approx(beneath, abs=0.006)
    assert model.sigma == pytest.approx(np.sqrt(np.mean((noisy - clean) ** 2)), rel=0.12)


def test_heavy_clipped_noise_is_not_taken_for_impulses(rng):
    assert not estimate_noise(rng.normal(photograph("camera"), 0.3).clip(0, 1)).impulses


@pytest.mark.parametrize("shape", [(1, 1), (3, 3, 3), (1, 300), (2, 300), (33, 47), (70, 70, 3)])
def test_small_and_constant_images(shape, rng):
    assert estimate_noise(np.full(shape, 0.3)).sigma == 0
    model = estimate_noise(rng.normal(size=shape))
    assert model.is_white_gaussian
    assert model.sigma < 1.5


def test_a_clean_drawing_has_no_noise():
    assert estimate_noise(np.hypot(*np.indices((200, 200)) - 90) // 30).sigma == 0


def test_a_large_image_is_sampled_all_over(rng):
    noisy = np.zeros((1500, 1500))
    noisy[1000:, 1000:] = rng.normal(0.5, 0.1, (500, 500))
    assert estimate_noise(noisy).sigma == pytest.approx(0.1, rel=0.04)


@pytest.mark.parametrize("y", [np.zeros((4, 4, 4, 2)), np.array([0, np.nan]), np.zeros(0)])
def test_bad_input_is_refused(y):
    with pytest.raises(InputError):
        estimate_noise(y)


def test_a_clean_drawing_on_a_ramp_has_no_noise():
    rows, columns = np.mgrid[:64, :64]
    drawing = 0.25 + 0.5 * (np.hypot(rows - 32, columns - 28) < 18) + columns / 640
    assert estimate_noise(drawing).sigma == estimate_noise(np.rint(255 * drawing)).sigma == 0


@pytest.mark.parametrize("value", [0, 1])
def test_salt_or_pepper_alone_is_found_and_filled(value, rng):
    clean = photograph("camera")[:128, 128:256]
    noisy = np.where(rng.random(clean.shape) < 0.03, value, np.rint(rng.normal(255 * clean)) / 255)
    model = estimate_noise(noisy)
    assert (model.impulses, model.ends) == (pytest.approx(0.03, rel=0.25), (value, value))
    assert np.std(denoise("ti-wavelet", noisy) - clean) < np.std(noisy - clean) / 4


def test_a_texture_under_faint_blurred_noise_is_not_removed_with_it(data_folder, rng):
    for number in (85, 149, 341):
        clean = np.asarray(Image.open(data_folder / f"train400/test_{number:03}.png")) / 255
        noise = gaussian_filter(rng.normal(size=clean.shape), 1)
        assert estimate_noise(clean + 3 / 255 * noise / noise.std()).sigma < 1.3 * 3 / 255
