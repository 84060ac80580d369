"""Equations 1 to 3 of Amini and Unser in full, for any drift, diffusion and Lévy density.

The innovations of the sources are three special cases, whose exponents have closed forms.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.integrate import IntegrationWarning, quad

from denoisebench import InputError


def levy_exponent(
    omega: float,
    *,
    drift: float = 0.0,
    diffusion: float = 0.0,
    density: Callable[[float], float] | None = None,
) -> complex:
    """f(ω) of equation 2, where b₁ is `drift`, b₂ is `diffusion` and v is a symmetric `density`.

    Raises:
        InputError: The density breaks equation 3, as far as integration can tell.
    """
    continuous = 1j * drift * omega - (diffusion * omega) ** 2 / 2
    if density is None or omega == 0:
        return continuous
    # Splitting at one radian leaves the two parts of equation 3, and a Fourier integral.
    knee = 1 / abs(omega)
    small = _integral(lambda a: -2 * np.sin(a * omega / 2) ** 2 * density(a), 0, knee)
    rate = _integral(density, knee, np.inf)
    waves = _integral(density, knee, np.inf, weight="cos", wvar=abs(omega))
    return continuous + 2 * (small + waves - rate)


def characteristic_form(
    exponent: Callable[[float], complex], test: Callable[[float], float], low: float, high: float
) -> complex:
    """exp ∫ f(φ(x)) dx, which is equation 1, for a test function φ that is zero outside a range."""
    return complex(np.exp(quad(lambda x: exponent(test(x)), low, high, complex_func=True)[0]))


def _integral(function: Callable[[float], float], low: float, high: float, **how: Any) -> float:
    with warnings.catch_warnings(action="error", category=IntegrationWarning):
        try:
            return float(quad(function, low, high, **how)[0])
        except IntegrationWarning:
            raise InputError("a Lévy density needs a finite integral of min(1, a²) v(a)") from None
