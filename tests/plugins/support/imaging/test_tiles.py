import threading

import numba
import numpy as np
import pytest
from scipy.ndimage import uniform_filter

from denoisebench_plugins.support.imaging import tiles
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles


@pytest.fixture(autouse=True)
def _small_tiles_on_three_threads(monkeypatch):
    monkeypatch.setattr(tiles, "TILE", 16)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)


def blur(planes):
    return uniform_filter(planes, 5, axes=(1, 2))


@pytest.mark.parametrize("shape", [(1, 40), (16, 16), (17, 49), (33, 47, 3)])
def test_a_local_filter_shows_no_seams(shape):
    y = 1e7 + np.random.default_rng(0).random(shape)
    expected = uniform_filter(y, 5, axes=(0, 1))
    np.testing.assert_allclose(denoise_by_tiles(blur, y, 0.1, halo=2), expected, rtol=0, atol=1e-6)


def test_tiles_run_side_by_side():
    meeting = threading.Barrier(3, timeout=30)
    places = []
    y = np.arange(48.0)[np.newaxis]
    denoise_by_tiles(lambda planes: places.append(meeting.wait()) or planes, y, 1, halo=0)
    assert sorted(places) == [0, 1, 2]


def test_memory_limits_the_threads():
    used = set()
    y = np.arange(99.0)[np.newaxis]
    denoise_by_tiles(
        lambda planes: used.add(threading.get_ident()) or planes,
        y,
        1,
        halo=0,
        bytes_per_pixel=10**7,
    )
    assert used == {threading.get_ident()}


def test_an_error_in_a_tile_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        denoise_by_tiles(lambda planes: 1 / 0, np.eye(40), 1, halo=0)
