import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import convolution_matrix
from scipy.optimize import lsq_linear
from skimage.restoration import denoise_tv_chambolle

from denoisebench import Skip
from denoisebench_plugins.denoisers.tv import tv
from denoisebench_plugins.denoisers.tv.taut_string import _funnel, _scan
from denoisebench_plugins.denoisers.tv.trend import filter_trend
from denoisebench_plugins.models.sparse.operators import Operator

signals = st.lists(st.floats(-100, 100) | st.integers(-2, 2), min_size=1, max_size=60)
weights = st.floats(-4, 4).map(lambda power: 10**power)


def assert_optimal(y, estimate, tau, tolerance=1e-9):
    """The running residual stays within τ/2, touches it at each jump, and ends at zero."""
    *slack, end = np.cumsum(estimate - y)
    slack, jumps = np.array(slack), np.diff(estimate)
    moving = np.abs(jumps) > tolerance
    assert abs(end) <= tolerance
    assert np.all(np.abs(slack) <= tau / 2 + tolerance)
    np.testing.assert_allclose(slack[moving], tau / 2 * np.sign(jumps[moving]), atol=tolerance)


@given(signals, weights)
def test_meets_the_optimality_conditions(values, tau):
    y = np.array(values, dtype=float)
    assert_optimal(y, tv(y, 1, tau=tau), tau)


@given(signals, weights)
def test_the_funnel_alone_meets_them_too(values, tau):
    y = np.array(values, dtype=float)
    estimate = np.empty(y.size)
    _funnel(y, tau / 2, 0.0, *np.empty((2, y.size, 2)), estimate)
    assert_optimal(y, estimate, tau)


@pytest.mark.parametrize("sign", [1, -1])
def test_smooth_input_is_handed_over_to_the_funnel(sign):
    x = np.linspace(0, 7, 20_000)
    y = sign * np.concatenate([np.sin(x), np.random.default_rng(0).normal(size=500)])
    done, _ = _scan(y, 1.0, np.empty(y.size))
    assert 0 < done < 1000
    assert_optimal(y, tv(y, 1, tau=2), 2, tolerance=1e-8)


@pytest.mark.parametrize("offset", [0, 1e7])
def test_the_weight_has_no_factor_of_a_half(offset):
    y = np.repeat([0.0, 1.0], 50)
    np.testing.assert_allclose(tv(y + offset, 1, tau=10) - offset, 0.1 + 0.8 * y, atol=1e-8)


@pytest.mark.parametrize("shape", [(50,), (9, 7)])
def test_a_huge_weight_gives_the_mean(shape):
    y = np.random.default_rng(1).normal(size=shape)
    np.testing.assert_allclose(tv(y, 1, tau=1e300), y.mean())


@given(signals.filter(lambda values: len(values) > 1), weights)
def test_the_interior_point_solver_agrees_with_the_taut_string(values, tau):
    y = np.array(values, dtype=float)
    estimate = filter_trend(y, tau / 2, np.array([1.0, -1.0]))
    np.testing.assert_allclose(estimate, tv(y, 1, tau=tau), atol=1e-6)


@pytest.mark.parametrize("operator", [(0.3, 1), (-0.1, 1), (0, 0, 1), (1, 0.2, 1), (0, 0, 0, 1)])
@pytest.mark.parametrize("tau", [0.01, 1, 100])
def test_generalised_increments_match_a_dense_dual_solver(operator, tau):
    y = np.cumsum(np.random.default_rng(2).standard_cauchy(40))
    transposed = convolution_matrix(Operator(operator).filter, y.size, "valid").T
    dual = lsq_linear(transposed, y, (-tau / 2, tau / 2), method="bvls", tol=1e-14, max_iter=999).x
    estimate = tv(y, 1, tau=tau, operator=operator)
    np.testing.assert_allclose(estimate, y - transposed @ dual, atol=1e-7)


@pytest.mark.parametrize("shape", [(17, 23), (12, 9, 3)])
def test_images_match_scikit_image_run_to_convergence(shape):
    rng = np.random.default_rng(3)
    y = (np.indices(shape).sum(axis=0) > 12) + rng.normal(0, 0.1, shape)
    axis = 2 if len(shape) == 3 else None
    reference = denoise_tv_chambolle(y, weight=0.08, eps=0, max_num_iter=5000, channel_axis=axis)
    np.testing.assert_allclose(tv(y, 0.1, tau=0.16), reference, atol=1e-3)


@pytest.mark.parametrize("rows", [1, 8])
def test_a_striped_image_has_the_exact_plateaus(rows):
    y = np.tile(np.repeat([0.0, 1.0], 50), (rows, 1))
    np.testing.assert_allclose(tv(y, 1, tau=10), 0.1 + 0.8 * y, atol=1e-4)
    np.testing.assert_allclose(tv(y.T.copy(), 1, tau=10), 0.1 + 0.8 * y.T, atol=1e-4)


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (33, 47), (1, 1, 3), (5, 4, 3)])
def test_default_on_images_is_free_of_units(shape):
    y = np.random.default_rng(4).random(shape)
    np.testing.assert_allclose(tv(255 * y - 9, 25.5), 255 * tv(y, 0.1) - 9, atol=1e-6)
    np.testing.assert_array_equal(tv(y, 0), y)
    np.testing.assert_allclose(tv(np.full(shape, 0.3), 0.1), 0.3, rtol=1e-14)


def test_images_take_no_operator():
    with pytest.raises(Skip, match="signals"):
        tv(np.eye(4), 1, operator=(0, 0, 1))
