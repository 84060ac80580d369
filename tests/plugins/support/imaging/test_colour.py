import numpy as np
import pytest

from denoisebench_plugins.support.imaging.colour import from_planes, to_planes


@pytest.mark.parametrize("shape", [(5, 7), (5, 3), (5, 7, 3)])
def test_planes_convert_back(shape):
    image = np.random.default_rng(0).random(shape)
    np.testing.assert_allclose(from_planes(to_planes(image)), image, atol=1e-6)


def test_white_noise_stays_white():
    planes = to_planes(np.random.default_rng(0).standard_normal((200, 200, 3)))
    np.testing.assert_allclose(np.cov(planes.reshape(3, -1)), np.eye(3), atol=0.03)


def test_gray_has_no_chrominance():
    np.testing.assert_allclose(to_planes(np.ones((1, 1, 3))).ravel(), [3**0.5, 0, 0], atol=1e-7)
