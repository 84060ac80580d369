import numpy as np
import pytest

from denoisebench_plugins.denoisers.qmap_vq.ridge import GROUP, STEP, ridge_stage
from denoisebench_plugins.support.imaging.matching import match_blocks, pad_to_grid
from tests.plugins.support.imaging.pictures import noisy_plane


def slow_ridge(noisy, pilot, variance, shift, nearest):
    side, rim = 6, 1
    margin, (_, height, width) = rim + shift, noisy.shape
    noisy, pilot = (pad_to_grid(planes, STEP, margin=margin) for planes in (noisy, pilot))
    groups = match_blocks(pilot[0], step=STEP, radius=20, count=GROUP).corners
    pixels = np.add.outer((rim + np.arange(side)) * noisy.shape[2], rim + np.arange(side)).ravel()
    window = np.outer(np.kaiser(side, 2), np.kaiser(side, 2)).ravel()
    sums, weights = np.zeros((2, *noisy.shape))
    for channel in range(len(noisy)):
        for group in groups.reshape(-1, GROUP):
            where = group[:, np.newaxis] + pixels
            x, y = (planes[channel].ravel()[where].astype(float) for planes in (pilot, noisy))
            # The ridge regression as one tall least-squares problem.
            design = np.vstack([(x - x.mean()).T, np.sqrt(variance) * side * np.eye(GROUP)])
            target = np.vstack([(x - x.mean()).T, np.zeros((GROUP, GROUP))])
            theta = np.linalg.lstsq(design, target)[0].T[:nearest]
            shares = window / ((theta**2).sum(axis=1, keepdims=True) + 1 / GROUP)
            where = where[:nearest]
            np.add.at(sums[channel].ravel(), where, shares * (theta @ (y - x.mean()) + x.mean()))
            np.add.at(weights[channel].ravel(), where, shares)
    inside = np.s_[:, margin : margin + height, margin : margin + width]
    return sums[inside] / weights[inside]


@pytest.mark.parametrize("shape", [(1, 2), (21, 26)])
@pytest.mark.parametrize(("shift", "nearest"), [(0, GROUP), (2, 16)])
def test_it_matches_its_slow_twin(shape, shift, nearest):
    noisy, pilot = np.reshape([noisy_plane(*shape, seed) for seed in range(4)], (2, 2, *shape))
    estimate = ridge_stage(noisy, pilot, variance=0.7, shift=shift, nearest=nearest, radius=20)
    np.testing.assert_allclose(estimate, slow_ridge(noisy, pilot, 0.7, shift, nearest), atol=0.01)
