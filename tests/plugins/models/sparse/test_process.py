import numpy as np
import pytest
from scipy.integrate import trapezoid

from denoisebench import InputError
from denoisebench_plugins.models.sparse.innovations import AlphaStable, Gaussian, ImpulsivePoisson
from denoisebench_plugins.models.sparse.operators import Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.sources.alpha_stable import alpha_stable
from denoisebench_plugins.sources.gaussian import gaussian
from denoisebench_plugins.sources.impulsive_poisson import impulsive_poisson

INNOVATIONS = [
    Gaussian(0.7),
    ImpulsivePoisson(0.6),
    ImpulsivePoisson(2, "laplace", 0.5),
    ImpulsivePoisson(0.3, "uniform", 2),
    AlphaStable(1.2, 0.5),
]
OPERATORS = [(0, 1), (1.5, 1), (0, 0, 1), (4, 0.4, 1)]
FREQUENCIES = [(1, 0), (2, -2), (0.5, 1), (3, -1)]


def continuous_exponent(process, omega0, omega1):
    """Equation 8 as printed, by the trapezoid rule on a fine grid."""
    x, spline = np.linspace(-1, 4, 100_001) + 2.5e-5, process.operator.spline
    return trapezoid(process.innovation.exponent(omega0 * spline(x) + omega1 * spline(x - 1)), x)


@pytest.mark.parametrize("innovation", INNOVATIONS, ids=repr)
@pytest.mark.parametrize("operator", OPERATORS, ids=str)
def test_drawn_increments_have_the_continuous_time_law(innovation, operator):
    process = SparseProcess(innovation, Operator(operator))
    u = process.operator.increments(process.draw(np.random.default_rng(0), length=30_000))
    for omega0, omega1 in FREQUENCIES:
        measured = np.exp(1j * (omega0 * u[1:] + omega1 * u[:-1])).mean()
        expected = np.exp(continuous_exponent(process, omega0, omega1))
        assert abs(measured - expected) < 0.02
        assert np.exp(process.exponent(omega0, omega1)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("alpha", "error"), [(0.5, 3e-3), (1, 3e-4), (1.5, 3e-5)])
@pytest.mark.parametrize("operator", [(0, 0, 1), (4, 0.4, 1), (25, 1, 1)], ids=str)
def test_the_stated_accuracy_of_stable_draws_above_order_one(alpha, error, operator):
    """`exponent` uses the same quadrature as the draws, so it is their exact law."""
    process = SparseProcess(AlphaStable(alpha), Operator(operator))
    for omegas in FREQUENCIES:
        exact = continuous_exponent(process, *omegas)
        assert process.exponent(*omegas) == pytest.approx(exact, rel=error)


@pytest.mark.parametrize("innovation", [Gaussian(), ImpulsivePoisson(1)], ids=repr)
def test_the_process_starts_from_rest(innovation):
    process, rng = SparseProcess(innovation, Operator((0, 0, 1))), np.random.default_rng(1)
    draws = np.array([process.draw(rng, length=4) for _ in range(4000)])
    np.testing.assert_allclose(draws.var(axis=0), np.arange(4) ** 3 / 3, rtol=0.12)


def test_plateaus_are_exactly_flat():
    signal = impulsive_poisson(rate=0.6, length=50_000).draw(np.random.default_rng(2))
    assert np.mean(np.diff(signal) == 0) == pytest.approx(np.exp(-0.6), abs=0.01)


def test_alpha_two_has_variance_two():
    signal = alpha_stable(alpha=2, length=50_000).draw(np.random.default_rng(3))
    assert np.diff(signal).var() == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize("source", [gaussian, impulsive_poisson, alpha_stable])
@pytest.mark.parametrize("operator", [(0, 1), (0, 0, 1)])
@pytest.mark.parametrize("length", [1, 2, 101])
def test_any_length(source, operator, length):
    signal = source(operator=operator, length=length).draw(np.random.default_rng(4))
    assert signal.shape == (length,)
    assert signal[0] == 0


def test_limits_are_refused_by_name():
    with pytest.raises(InputError, match="unstable"):
        gaussian(operator=(-1, 1), length=1000).draw(np.random.default_rng(5))
    with pytest.raises(InputError, match="impulses"):
        impulsive_poisson(rate=1e9)


@pytest.mark.parametrize("innovation", [Gaussian(2**0.5), AlphaStable(2)], ids=repr)
def test_the_gaussian_posterior_mean_is_the_cubic_smoothing_spline(innovation):
    """Wahba's identity, for twice-integrated white noise with a flat prior on its start."""
    from scipy.interpolate import make_smoothing_spline

    x, y = np.arange(40.0), np.random.default_rng(6).normal(size=40)
    estimate = SparseProcess(innovation, Operator((0, 0, 1))).posterior_mean(y, 3)
    np.testing.assert_allclose(estimate, make_smoothing_spline(x, y, lam=9 / 2)(x), atol=1e-10)


def test_the_gaussian_posterior_mean_of_an_oscillator_matches_dense_regression():
    x, t = np.arange(25.0), np.arange(0.0005, 24, 0.001)
    lag = np.maximum(x[:, None] - t, 0)
    green = np.exp(-0.1 * lag) * np.sin(2 * lag) / 2
    free = np.exp(-0.1 * x) * np.array([np.sin(2 * x), np.cos(2 * x)])
    covariance = green @ green.T * 0.001 + 1e7 * free.T @ free
    y = np.random.default_rng(7).normal(size=25)
    expected = y - 0.25 * np.linalg.solve(covariance + 0.25 * np.eye(25), y)
    estimate = gaussian(operator=(4.01, 0.2, 1)).model.posterior_mean(y, 0.5)
    np.testing.assert_allclose(estimate, expected, atol=1e-5)
