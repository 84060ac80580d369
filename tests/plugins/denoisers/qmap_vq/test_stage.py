"""The quantiser and the filters, against plain NumPy."""

import numpy as np
import pytest
from scipy.fft import dctn

from denoisebench_plugins.denoisers.qmap_vq import learning
from denoisebench_plugins.denoisers.qmap_vq.cells import FEATURES, bell
from denoisebench_plugins.denoisers.qmap_vq.stage import MARGIN, WINDOW, Stage, Tree, apply_stage
from tests.plugins.support.imaging.pictures import noisy_plane


def random_stage(inputs, depth=3):
    rng = np.random.default_rng(0)
    normals = rng.standard_normal((2**depth - 1, FEATURES), np.float32)
    filters = rng.standard_normal((2**depth, 64 * inputs, 64), np.float32) / 50
    return Stage(Tree(normals, rng.standard_normal(len(normals), np.float32)), filters)


def standard_pose(surroundings):
    """Try all sixteen variants of a 10×10 neighbourhood."""
    focus = bell(1.8)
    for sign, transposed, down, right in np.ndindex(2, 2, 2, 2):
        order = np.arange(100).reshape(10, 10)[:: 1 - 2 * down, :: 1 - 2 * right]
        order = order.T if transposed else order
        variant = (1 - 2 * sign) * surroundings.ravel()[order]
        dy, dx = (slope[1:-1, 1:-1] for slope in np.gradient(variant))
        tests = (focus - focus.mean()) * variant[1:-1, 1:-1], dx**2 - dy**2, dx * dy, dx
        if tests[0].sum() > 0 and all((focus * test).sum() > 0 for test in tests[1:]):
            return 1 - 2 * sign, order[1:-1, 1:-1].ravel()
    return None


def rough_log2(x):
    mantissa, exponent = np.frexp(x)
    return exponent + 2 * mantissa - 2


def slow_error(stage, windows):
    """The 10×10 correction for one patch, and its cell."""
    sign, order = standard_pose(windows[0])
    pilot, *others = (window.ravel()[order] for window in windows)
    context = [pilot - pilot.mean(), *(other - pilot for other in others)]
    features = [6 * sign * context[0] / np.sqrt(context[0] @ context[0] + 4)]
    for patch, scale in (context[0], 8), (context[0] + context[1], 0.25):
        power = dctn(patch.reshape(8, 8), norm="ortho").T.ravel() ** 2
        features.append(rough_log2(scale * power + 1))
    node, (normals, thresholds) = 0, stage.tree
    while node < len(normals):
        node = 2 * node + 1 + (normals[node] @ np.concatenate(features) > thresholds[node])
    error = np.zeros(100)
    error[order] = np.concatenate(context) @ stage.filters[node - len(normals)]
    return error.reshape(10, 10), node


@pytest.mark.parametrize(("inputs", "step"), [(2, 3), (3, 2)])
def test_a_stage_matches_its_slow_twin(inputs, step):
    planes = [noisy_plane(30, 35, seed) for seed in range(inputs)]
    stage = random_stage(inputs)
    padded = np.pad(planes, [(0, 0), (MARGIN, MARGIN), (MARGIN, MARGIN)]).astype(np.float64)
    sums, weights = np.zeros((2, *padded.shape[1:]))
    cells = set()
    # Mirrored margins make the pose a tie, so only patches inside the image are compared.
    for row, column in np.ndindex(padded.shape[1] - MARGIN - 9, padded.shape[2] - MARGIN - 9):
        if min(row, column) >= MARGIN and row % step == column % step == 1:
            here = np.s_[row : row + 10, column : column + 10]
            error, cell = slow_error(stage, [plane[here] for plane in padded])
            sums[here] += np.pad(WINDOW, 1) * error
            weights[here] += np.pad(WINDOW, 1)
            cells.add(cell)
    inside = np.s_[MARGIN + 8 : -MARGIN - 8, MARGIN + 8 : -MARGIN - 8]
    estimate = apply_stage(stage, [plane[np.newaxis] for plane in planes], step=step)
    assert len(cells) > 3
    correction = (estimate[0] - planes[0])[8:-8, 8:-8]
    np.testing.assert_allclose(correction, sums[inside] / weights[inside], atol=1e-4)


@pytest.mark.parametrize("shape", [(1, 1, 1), (3, 2, 9), (1, 20, 21)])
@pytest.mark.parametrize("step", [2, 3, 4])
def test_the_average_is_whole_up_to_the_edges(shape, step):
    stage = random_stage(2)
    stage.filters[:] = np.eye(128, 64, -64)
    pilot, noisy = np.random.default_rng(0).standard_normal((2, *shape), np.float32)
    np.testing.assert_allclose(apply_stage(stage, [pilot, noisy], step=step), noisy, atol=1e-5)


def test_learning_finds_the_wiener_gain_of_each_kind_of_image(monkeypatch):
    """White images of variance v are best shrunk by v / (v + 1), which no one filter can do."""
    rng = np.random.default_rng(0)
    monkeypatch.setattr(learning, "_PATCHES_PER_CELL", 10_000)
    variances = np.tile([0.1, 9.0], 10).astype(np.float32)[:, np.newaxis, np.newaxis]
    clean, noise = rng.standard_normal((2, 20, 100, 100), np.float32)
    clean *= np.sqrt(variances)
    inputs = [(clean + noise) / 2, clean + noise]
    stage, _ = learning.learn_stage([planes[2:] for planes in inputs], clean[2:], rng)
    estimate = apply_stage(stage, [planes[:2] for planes in inputs], step=2)
    errors = np.mean((estimate - clean[:2]) ** 2, axis=(1, 2))
    np.testing.assert_allclose(errors, [0.1 / 1.1, 9 / 10], atol=0.05)
