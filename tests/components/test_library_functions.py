import inspect
import json
from functools import partial

import numpy as np
import pytest
from scipy import ndimage, signal
from skimage import filters, restoration

import denoisebench
from denoisebench.api.errors import BadArray
from denoisebench.components.library import can_take_sigma, library_signature

GRAY, COLOUR = (np.random.default_rng(0).random(shape) for shape in [(16, 16), (16, 16, 3)])
NL_MEANS, CHAMBOLLE = restoration.denoise_nl_means, restoration.denoise_tv_chambolle


@pytest.mark.parametrize(
    ("target", "y", "params", "by_hand"),
    [
        ("scipy.signal:medfilt", GRAY, {}, signal.medfilt),
        ("scipy.signal:wiener", GRAY, {}, signal.wiener),
        ("scipy.signal:wiener", GRAY, {"noise": 0.01}, partial(signal.wiener, noise=0.01)),
        (
            "scipy.ndimage:uniform_filter",
            GRAY,
            {"mode": "wrap"},
            partial(ndimage.uniform_filter, mode="wrap"),
        ),
        ("scipy.ndimage:gaussian_filter", GRAY, {}, partial(ndimage.gaussian_filter, sigma=0.2)),
        (restoration.denoise_tv_bregman, GRAY, {}, restoration.denoise_tv_bregman),
        (restoration.denoise_wavelet, GRAY, {}, partial(restoration.denoise_wavelet, sigma=0.2)),
        (
            "skimage.restoration:denoise_nl_means",
            GRAY,
            {"h": 0.3},
            partial(NL_MEANS, h=0.3, sigma=0.2),
        ),
        (NL_MEANS, GRAY, {"patch_size": 3}, partial(NL_MEANS, patch_size=3, sigma=0.2)),
        (CHAMBOLLE, GRAY, {}, CHAMBOLLE),
        (CHAMBOLLE, COLOUR, {"weight": 1}, partial(CHAMBOLLE, weight=1, channel_axis=-1)),
        (CHAMBOLLE, COLOUR, {"channel_axis": None}, CHAMBOLLE),
        ("numpy:real", GRAY, {}, np.real),
    ],
)
def test_it_is_called_as_its_users_would(target, y, params, by_hand):
    np.testing.assert_array_equal(denoisebench.denoise(target, y, 0.2, **params), by_hand(y))


def test_a_width_is_not_given_the_noise_level():
    noise = denoisebench.NoiseModel(0.2)
    blurred = denoisebench.denoise("skimage.filters:gaussian", GRAY, noise=noise)
    np.testing.assert_array_equal(blurred, filters.gaussian(GRAY))
    with pytest.raises(denoisebench.InputError, match="needs the parameter 'sigma'"):
        denoisebench.denoise("scipy.ndimage:gaussian_filter", GRAY, noise=noise)


@pytest.mark.parametrize(
    ("name", "docstring", "gets_sigma"),
    [
        ("s", None, True),
        ("s", "Args:\n  s (float): The level\n    of the noise.", True),
        ("s", "Args:\n  s: A threshold.\n  t: The level of the noise.", False),
        ("sigma", "Filter it.\n\nsigma : float\n    Standard deviation.", True),
        ("sigma", "Remove noise.\n\nsigma : float\n    Of the kernel.", False),
    ],
)
def test_its_docstring_tells_a_noise_level_from_a_setting(name, docstring, gets_sigma):
    def function(): ...

    function.__doc__ = docstring
    argument = inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY, default=1.0)
    assert can_take_sigma(function, argument) is gets_sigma


def test_the_users_own_function_gets_sigma_whatever_it_calls_that(project):
    file = project.write("mine.py", "def f(y, s=None):\n  return 0 * y + s")
    assert list(denoisebench.denoise(f"{file}:f", [0.0], 0.2)) == [0.2]


def test_a_compiled_function_names_its_second_argument_in_its_docstring():
    assert list(library_signature(getattr).data)[-1] == "name"


def test_a_size_is_tuned_in_whole_numbers(project):
    tune = {"mode": "oracle", "ranges": {"size": [1, 25]}}
    entry = {"use": "scipy.ndimage:uniform_filter1d", "tune": tune}
    results = project.run(entry, tuning_budget=6).results
    chosen = json.loads(results["params"][0])["size"]
    assert type(chosen) is int
    assert 1 < chosen < 25
    assert results["mse"].mean() < 0.1**2 / 2


def test_an_estimate_in_gray_levels_gets_a_hint():
    def blur(y, sigma):
        return ndimage.uniform_filter(
            np.clip(y * 255, 0, 255).astype(np.uint8), (3, 3, 1)[: y.ndim]
        )

    with pytest.raises(BadArray, match="divide the result by 255"):
        denoisebench.denoise(blur, GRAY, 0.1)
    with pytest.raises(AssertionError, match="divide the result by 255"):
        denoisebench.check(blur)
    assert denoisebench.denoise("identity", 255 * GRAY, 25).max() > 200
