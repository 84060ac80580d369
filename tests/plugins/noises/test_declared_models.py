"""Each noise against its own declared model, and against closed forms."""

from pathlib import Path

import numpy as np
import pytest

from denoisebench import InputError, Skip
from denoisebench_plugins.noises.camera import camera
from denoisebench_plugins.noises.correlated import correlated
from denoisebench_plugins.noises.impulse import impulse
from denoisebench_plugins.noises.poisson import poisson

RAMP = np.tile(np.linspace(0.1, 0.9, 300), (300, 1))
COLOUR_RAMP = RAMP[..., None] * [1, 0.8, 0.6]
NOISES = {
    "poisson": poisson,
    "correlated": correlated,
    "impulse": lambda *args, rng: impulse(*args, rng=rng, data_range=(0, 1)),
    "camera": camera,
}


def rng():
    return np.random.default_rng(0)


def rms(error):
    return np.sqrt(np.mean(error**2))


def middle_of(correlation, axes):
    return tuple(size // 2 for size in correlation.shape[:axes])


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("clean", [RAMP, COLOUR_RAMP], ids=["gray", "colour"])
def test_the_level_is_the_deviation(name, clean):
    noisy, model = NOISES[name](clean, 0.08, rng=rng())
    assert [rms(noisy - clean), model.sigma] == pytest.approx([0.08, 0.08], rel=0.04)
    np.testing.assert_array_equal(NOISES[name](clean, 0.08, rng=rng())[0], noisy)


@pytest.mark.parametrize("name", NOISES)
@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (3, 3, 3), (33, 47)])
def test_any_size_will_do_and_level_zero_changes_nothing(name, shape):
    clean = np.full(shape, 0.5)
    np.testing.assert_array_equal(NOISES[name](clean, 0, rng=rng())[0], clean)
    assert NOISES[name](clean, 0.1, rng=rng())[0].shape == shape


def test_read_noise_is_added_to_the_same_counts():
    counts, _ = poisson(RAMP, 0.1, rng=rng())
    np.testing.assert_allclose(counts, 0.02 * rng().poisson(RAMP / 0.02))
    noisy, model = poisson(RAMP, 0.1, read_noise=0.05, rng=rng())
    assert rms(noisy - counts) == pytest.approx(0.05, rel=0.01)
    assert model.sigma == pytest.approx(rms(noisy - RAMP), rel=0.01)
    assert rms((noisy - RAMP) / np.sqrt(model.variance_at(RAMP))) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize(
    ("options", "lag", "expected"),
    [
        ({}, (1, 1), np.exp(-2 / 4)),
        ({"kernel": "low-pass", "width": 2}, (0, 3), np.exp(-9 / 16)),
        ({"kernel": "horizontal", "width": 2}, (0, 1), 4 / 6),
        ({"kernel": "horizontal"}, (1, 0), 0),
        ({"kernel": "vertical", "width": 2}, (1, 0), 4 / 6),
        ({"kernel": [1, -1]}, (0, 1), -0.5),
        ({"kernel": [[1, 0], [0, 1]]}, (1, 1), 0.5),
        ({"kernel": [[1, 0], [0, 1]]}, (1, -1), 0),
    ],
)
def test_correlation_is_as_declared(options, lag, expected):
    noise, model = correlated(np.zeros((400, 400)), 1, rng=rng(), **options)
    assert np.mean(noise * np.roll(noise, lag, (0, 1))) == pytest.approx(expected, abs=0.04)
    padded = np.pad(model.correlation, 1)
    assert padded[*np.add(middle_of(padded, 2), lag)] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("kernel", "low", "high"), [("pink", 3.5, 4.5), ("high-pass", 0, 0.1)])
def test_the_spectra_of_signals(kernel, low, high):
    noise, _ = correlated(np.zeros(1 << 16), 1, kernel=kernel, rng=rng())
    power = np.abs(np.fft.rfft(noise)) ** 2
    assert low < power[4000:6000].mean() / power[16000:24000].mean() < high


def test_correlated_noise_is_as_strong_at_the_borders_and_differs_between_colours():
    noise, model = correlated(np.zeros((2, 30_000, 3)), 1, rng=rng())
    np.testing.assert_allclose(np.cov(noise[0].T), np.eye(3), atol=0.04)
    np.testing.assert_allclose(model.correlation[middle_of(model.correlation, 2)], np.eye(3))


def test_a_kernel_of_one_tap_gives_white_noise():
    assert correlated(RAMP, 1, kernel=[0, 5], rng=rng())[1].is_white_gaussian


@pytest.mark.parametrize("name", ["kernel.npy", "kernel.csv", "kernel.tsv"])
def test_a_kernel_is_read_from_a_file(name, tmp_path):
    np.save(tmp_path / "kernel.npy", kernel := [[1, 2], [3, 4]])
    (tmp_path / "kernel.csv").write_text("1, 2\n3, 4\n")
    (tmp_path / "kernel.tsv").write_text("0,5\t1,0\n1,5\t2,0\n")
    read, listed = (correlated(RAMP, 1, kernel=k, rng=rng())[0] for k in (tmp_path / name, kernel))
    np.testing.assert_array_equal(read, listed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": [0, 0]}, "not all zero"),
        ({"kernel": []}, "not all zero"),
        ({"kernel": [1, np.nan]}, "finite"),
        ({"kernel": [[1, 2], [3]]}, "equally long"),
        ({"kernel": np.ones((2, 2, 2))}, "rows"),
        ({"kernel": [1] * 600}, "at most 513"),
        ({"kernel": [1, 2], "width": 3}, "only a named kernel"),
        ({"kernel": Path("gausian")}, "not a file, nor one of gaussian"),
        ({"kernel": Path(__file__)}, "cannot read numbers"),
    ],
)
def test_a_bad_kernel_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        correlated(RAMP, 1, rng=rng(), **options)


@pytest.mark.parametrize("kernel", ["vertical", [[1, 2], [3, 4]]])
def test_an_images_kernel_skips_a_signal(kernel):
    with pytest.raises(Skip, match="image"):
        correlated(np.zeros(50), 1, kernel=kernel, rng=rng())


def test_a_share_of_impulses_lies_on_gaussian_noise():
    noisy, model = impulse(RAMP, 0.05, share=0.2, rng=rng(), data_range=(-1, 2))
    assert [np.mean(noisy == end) for end in (-1, 2)] == pytest.approx([0.1, 0.1], abs=0.004)
    assert rms((noisy - RAMP)[~np.isin(noisy, [-1, 2])]) == pytest.approx(0.05, rel=0.01)
    assert (model.impulses, model.read_noise) == (0.2, 0.05)
    assert model.sigma == pytest.approx(rms(noisy - RAMP), rel=0.02)


@pytest.mark.parametrize(("sigma", "data_range"), [(0.1, None), (0.9, (0, 1))])
def test_impulses_are_skipped_where_they_cannot_give_the_level(sigma, data_range):
    with pytest.raises(Skip):
        impulse(RAMP, sigma, rng=rng(), data_range=data_range)


def test_a_cameras_model_fits_another_shot():
    _, model = camera(COLOUR_RAMP, 0.05, rng=rng())
    error = camera(COLOUR_RAMP, 0.05, rng=np.random.default_rng(1))[0] - COLOUR_RAMP
    for is_chosen in (COLOUR_RAMP < 0.2, COLOUR_RAMP > 0.6):
        variance = model.variance_at(COLOUR_RAMP[is_chosen]).mean()
        assert np.mean(error[is_chosen] ** 2) == pytest.approx(variance, rel=0.1)
    row, column = middle_of(model.correlation, 2)
    beside = np.einsum("hwi,hwj->ij", error[:, :-1], error[:, 1:]) / RAMP.size / rms(error) ** 2
    np.testing.assert_allclose(model.correlation[row, column + 1], beside, atol=0.05)


def test_demosaicing_correlates_red_as_bilinear_interpolation_does():
    _, model = camera(np.full((200, 200, 3), 0.5), 0.02, quality=None, rng=rng())
    row, column = middle_of(model.correlation, 2)
    red = model.correlation[row, column:, 0, 0]
    np.testing.assert_allclose(red / red[0], [1, 4 / 6, 1 / 6, 0], atol=0.03)


def test_a_camera_skips_what_it_cannot_photograph():
    with pytest.raises(Skip, match="from 0 to 1"):
        camera(RAMP - 2, 0.1, rng=rng())
    with pytest.raises(Skip, match="raise the JPEG quality"):
        camera(rng().random((32, 32)), 0.01, quality=20, rng=rng())
