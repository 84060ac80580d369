import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from denoisebench_plugins.support.imaging.matching import match_blocks, pad_to_grid
from tests.plugins.support.imaging.pictures import noisy_plane


@pytest.mark.parametrize(("step", "count", "thinning"), [(2, 16, 1), (3, 4, 1), (4, 32, 2)])
@pytest.mark.parametrize(("shape", "radius"), [((21, 75), 5), ((9, 10), 31), ((8, 8), 0)])
def test_matches_are_those_of_an_exhaustive_search(step, count, thinning, shape, radius):
    guide = pad_to_grid(noisy_plane(*shape)[np.newaxis], step)[0]
    corners, sizes = match_blocks(guide, step=step, radius=radius, count=count, thinning=thinning)
    side = 9 if step == 3 else 8
    blocks = sliding_window_view(np.pad(guide, (0, side - 8), mode="edge"), (side, side))
    rows, columns = np.indices(blocks.shape[:2])
    assert sizes.shape == blocks[::step, ::step].shape[:2]
    for (i, j), size in np.ndenumerate(sizes):
        row, column = step * i, step * j
        distances = ((blocks - blocks[row, column]) ** 2).sum(axis=(2, 3))
        down, across = rows - row, columns - column
        distances[np.maximum(abs(down), abs(across)) > radius] = np.inf
        is_far = (down**2 + across**2 > 36) & (down != 0) & (across != 0)
        distances[is_far & ((down + across) % thinning != 0)] = np.inf
        nearest = np.sort(distances[np.isfinite(distances)])[:count]
        found = corners[i, j, :size]
        assert len(set(found)) == size == len(nearest)
        np.testing.assert_allclose(distances[np.divmod(found, guide.shape[1])], nearest, rtol=6e-4)


def test_handicaps_are_added_to_every_distance_but_the_reference():
    guide = noisy_plane(24, 24)
    handicaps = 20 * np.random.default_rng(0).random((9, 9))
    corners, _ = match_blocks(guide, step=4, radius=4, count=16, handicaps=handicaps)
    blocks = sliding_window_view(guide, (8, 8))[4:13, 4:13]
    distances = ((blocks - blocks[4, 4]) ** 2).mean(axis=(2, 3)) + handicaps
    distances[4, 4] = 0
    rows, columns = np.divmod(corners[2, 2], 24)
    nearest = np.sort(distances, axis=None)[:16]
    np.testing.assert_allclose(distances[rows - 4, columns - 4], nearest, rtol=6e-4)


def test_ties_go_to_the_reference_and_then_its_neighbours():
    corners, _ = match_blocks(np.zeros((20, 20), np.float32), step=4, radius=4, count=32)
    assert list(corners[1, 1, :5] - (4 * 20 + 4)) == [0, -20, -1, 1, 20]


@pytest.mark.parametrize("step", [1, 2, 3, 4])
@pytest.mark.parametrize("margin", [0, 2])
def test_padding_is_the_least_that_fits_the_grid(step, margin):
    for size in range(1, 20):
        padded = pad_to_grid(np.zeros((1, size, 1), np.float32), step, margin=margin)
        assert padded.shape[1] == next(n for n in range(8, 99, step) if n >= size + 2 * margin)


@pytest.mark.parametrize(("side", "radius"), [(7, 3), (8, 32), (8, -1)])
def test_an_impossible_search_is_refused(side, radius):
    with pytest.raises(ValueError, match="cannot search"):
        match_blocks(np.zeros((side, 9), np.float32), step=4, radius=radius, count=32)
