import numpy as np
import pytest
from scipy import stats
from scipy.linalg import toeplitz

from denoisebench import InputError
from denoisebench_plugins.models.sparse.increments import conditional, joint, log_prior, marginal
from denoisebench_plugins.models.sparse.innovations import AlphaStable, Gaussian, ImpulsivePoisson
from denoisebench_plugins.models.sparse.operators import Operator
from denoisebench_plugins.models.sparse.process import SparseProcess
from denoisebench_plugins.models.sparse.successive import Successive

D, D2, OSCILLATOR = Operator(), Operator((0, 0, 1)), Operator((2, 1, 1))
D3 = Operator((0, 0, 0, 1))
U = np.linspace(-3, 3, 13)
PAIR = stats.multivariate_normal(cov=[[2 / 3, 1 / 6], [1 / 6, 2 / 3]])


def poisson_mixture(u, rate):
    counts = np.arange(1, 40)[:, None]
    return (stats.poisson.pmf(counts, rate) * stats.norm.pdf(u, scale=counts**0.5)).sum(axis=0)


def test_first_order_impulsive_increments_are_a_normal_mixture_with_an_atom():
    process = SparseProcess(ImpulsivePoisson(0.6), D)
    density, atom = poisson_mixture(U, 0.6), np.exp(-0.6)
    for law in marginal(process, U), conditional(process, U, previous=2):
        assert law.atom == pytest.approx(atom)
        np.testing.assert_allclose(law.density, density, atol=1e-10)
    both = joint(process, U[:, None], U)
    assert both.atom == pytest.approx(atom**2)
    np.testing.assert_allclose(both.previous_only, atom * density, atol=1e-10)
    np.testing.assert_allclose(both.density, np.outer(density, density), atol=1e-10)
    expected = -1.2 + np.log(poisson_mixture(1.5, 0.6)[0])
    assert log_prior(process, [1, 1, 2.5, 2.5]) == pytest.approx(expected)


def test_cauchy_increments_scale_with_the_splines_area():
    law = marginal(SparseProcess(AlphaStable(1), Operator((2, 1))), U)
    np.testing.assert_allclose(law.density, stats.cauchy.pdf(U, scale=(1 - np.exp(-2)) / 2))


def test_second_order_gaussian_increments_match_closed_forms():
    process = SparseProcess(Gaussian(), D2)
    grid = np.stack(np.meshgrid(U, U, indexing="ij"), axis=2)
    np.testing.assert_allclose(joint(process, U[:, None], U).density, PAIR.pdf(grid), atol=1e-9)
    law = conditional(process, U, previous=1.2)
    assert law.atom == 0
    np.testing.assert_allclose(law.density, stats.norm.pdf(U, 0.3, (5 / 8) ** 0.5), atol=1e-9)
    expected = stats.norm.logpdf([0.5, -1], [0.25, 0.125], (5 / 8) ** 0.5).sum()
    assert log_prior(process, [0, 0, 1, 2.5, 3]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("innovation", "operator"), [(ImpulsivePoisson(0.6), OSCILLATOR), (AlphaStable(1.3), D2)]
)
def test_second_order_laws_match_simulated_increments(innovation, operator):
    process, rng = SparseProcess(innovation, operator), np.random.default_rng(0)
    u = operator.increments(process.draw(rng, length=150_000))
    zero = np.abs(u) < 1e-12
    # Cells of width 0.5 that keep clear of the axes, each with 10 midpoints.
    starts = np.array([-1.2, -0.7, 0.2, 0.7])
    points = (starts[:, None] + np.arange(0.025, 0.5, 0.05)).ravel()
    cells = ((starts[:, None] <= u) & (u < starts[:, None] + 0.5)).astype(float)
    law = joint(process, points[:, None], points)

    def assert_frequency(counts, probability):
        expected = probability * u.size
        assert np.all(np.abs(counts - expected) <= 4 * np.sqrt(expected) + 3)

    def per_cell(density):
        return density.reshape(4, 10).mean(axis=1) / 2

    planar = law.density.reshape(4, 10, 4, 10).mean(axis=(1, 3)) / 4
    assert_frequency(cells[:, 1:] @ cells[:, :-1].T, planar)
    assert_frequency(np.sum(zero[1:] & zero[:-1]), law.atom)
    assert_frequency(cells[:, 1:] @ zero[:-1], per_cell(law.current_only))
    assert_frequency(cells[:, :-1] @ zero[1:], per_cell(law.previous_only))
    assert_frequency(cells.sum(axis=1), per_cell(marginal(process, points).density))


@pytest.mark.parametrize("previous", [0, 0.8])
def test_impulsive_conditionals_have_unit_mass(previous):
    u = np.arange(-5, 5, 0.05)
    process = SparseProcess(ImpulsivePoisson(0.6), D2)
    law = conditional(process, u, previous=previous, resolution=0.1)
    assert law.atom + 0.05 * law.density.sum() == pytest.approx(1, abs=0.01)
    assert previous or law.atom == pytest.approx(np.exp(-0.6))


def test_third_order_gaussian_increments_match_closed_forms():
    process = SparseProcess(Gaussian(2), D3)
    covariance = 4 * toeplitz([66, 26, 1]) / 120  # The quintic B-spline at the integers.
    three, two = (stats.multivariate_normal(cov=covariance[:n, :n]) for n in (3, 2))
    expected = three.pdf([[u, 1.2, -0.5] for u in U]) / two.pdf([1.2, -0.5])
    np.testing.assert_allclose(conditional(process, U, previous=[1.2, -0.5]).density, expected)
    u = [1, 0, -2, 0.5]
    expected = three.logpdf([u[:3], u[1:]]).sum() - two.logpdf([u[:2], u[1:3]]).sum()
    samples = np.cumsum(np.cumsum(np.cumsum([0, 0, 0, *u])))
    assert log_prior(process, samples) == pytest.approx(expected)


@pytest.mark.parametrize("innovation", [ImpulsivePoisson(0.6, "laplace", 2), AlphaStable(1.3)])
def test_the_mixture_matches_fourier_inversion_at_second_order(innovation):
    process, u = SparseProcess(innovation, OSCILLATOR), np.array([-0.6, 0.3, 0.8])
    atom, density = Successive.of(process, blur=0.02).conditional(u, np.array([0.5]))
    law = conditional(process, u, previous=0.5, resolution=0.1)
    np.testing.assert_allclose([atom, *density], [law.atom, *law.density], rtol=0.04)


def test_third_order_impulsive_conditionals_match_simulated_increments():
    process = SparseProcess(ImpulsivePoisson(0.4), Operator((0, 1, 1, 1)))
    u = process.operator.increments(process.draw(np.random.default_rng(0), length=300_000))
    u[np.abs(u) < 1e-11] = 0
    following = u[2:][(np.abs(u[1:-1] - 0.15) < 0.03) & (u[:-2] == 0)]
    law = conditional(process, np.arange(0.025, 2, 0.05), previous=[0.15, 0])
    assert law.atom == 0  # The impulse is new, so the next increment sees it too.
    shares = np.histogram(following, np.linspace(0, 2, 5))[0] / following.size
    np.testing.assert_allclose(law.density.reshape(4, 10).mean(axis=1) / 2, shares, atol=0.03)
    assert log_prior(process, np.ones(8)) == pytest.approx(-0.4 * 3, abs=0.03)


def test_requests_out_of_reach_are_refused():
    with pytest.raises(InputError, match="coarser"):
        joint(SparseProcess(AlphaStable(1), D2), 1e6, 0)
    with pytest.raises(InputError, match="expected 2 finite increments"):
        conditional(SparseProcess(Gaussian(), D3), U, previous=0)
    with pytest.raises(InputError, match="too rare"):
        conditional(SparseProcess(ImpulsivePoisson(0.1), D3), U, previous=[30, -30])
    with pytest.raises(InputError, match="rounding"):
        conditional(SparseProcess(Gaussian(), D2), U, previous=9, resolution=0.2)
