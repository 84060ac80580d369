import math

import numpy as np
import pytest

from denoisebench import InputError
from denoisebench_plugins.models.sparse.innovations import AlphaStable, ImpulsivePoisson
from denoisebench_plugins.models.sparse.levy_khintchine import characteristic_form, levy_exponent


@pytest.mark.parametrize("omega", [-0.3, 0.0, 4.0])
@pytest.mark.parametrize("alpha", [0.5, 1, 1.6])
def test_the_closed_forms_are_special_cases(omega, alpha):
    c = math.gamma(alpha + 1) * math.sin(math.pi * alpha / 2) / math.pi
    stable = levy_exponent(omega, density=lambda a: c / a ** (alpha + 1))
    assert stable == pytest.approx(AlphaStable(alpha).exponent(omega), rel=1e-6)
    impulsive = levy_exponent(omega, density=lambda a: 0.6 * math.exp(-a * 2**0.5) / 2**0.5)
    assert impulsive == pytest.approx(ImpulsivePoisson(0.6, "laplace").exponent(omega), rel=1e-6)


@pytest.mark.parametrize("power", [0.5, 1, 3, 3.5])
def test_a_density_with_too_many_small_or_large_impulses_is_refused(power):
    with pytest.raises(InputError, match="finite integral"):
        levy_exponent(1, density=lambda a: a**-power)


def test_the_characteristic_form_of_gaussian_noise_with_a_drift():
    form = characteristic_form(lambda w: levy_exponent(w, drift=2, diffusion=3), lambda x: x, 0, 1)
    assert form == pytest.approx(np.exp(2j / 2 - 9 / 3 / 2))
