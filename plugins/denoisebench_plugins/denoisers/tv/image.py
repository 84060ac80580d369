"""Isotropic total variation of an image or a volume: minimise ½ ‖y − s‖² + radius · Σ |∇s|.

The gradient is by forward differences, zero past the last row and column, as in scikit-image.
"""

from collections.abc import Callable

import numpy as np

from denoisebench import FloatArray, kernel
from denoisebench_plugins.denoisers.tv.volume import STEPS_PER_CHECK, iterate_volume, volume_gap

TOLERANCE = 0.01
"""The duality gap proves that ‖s − s*‖ ≤ TOLERANCE · ‖y − s‖. The true error is far smaller."""


def smooth_image(y: FloatArray, radius: float, *, tolerance: float = TOLERANCE) -> FloatArray:
    """Iterate on one channel until the duality gap meets the tolerance."""
    mean = y.mean()
    spread = np.abs(y - mean).max()
    if radius <= 1e-12 * spread or spread == 0:
        return y.copy()
    if radius >= spread * sum(y.shape):
        return np.full(y.shape, mean)
    # A border of zeros in the dual fields, and of copies in the image, spares the kernel any edges.
    data = (y - mean) / radius
    estimate = data.copy()
    ahead = np.pad(data, (0, 1), mode="edge")
    fields = [np.zeros(ahead.shape) for _ in y.shape]
    iterate: Callable[..., float] = _iterate if y.ndim == 2 else iterate_volume
    check: Callable[..., tuple[float, float]] = _duality_gap if y.ndim == 2 else volume_gap
    step = 1.0
    while True:
        step = iterate(data, estimate, ahead, *fields, step)
        gap, removed = check(data, estimate, *fields)
        if not 2 * gap > tolerance**2 * removed:
            return np.asarray(mean + radius * estimate)


@kernel(fastmath=True)
def _iterate(
    y: FloatArray,
    estimate: FloatArray,
    ahead: FloatArray,
    down: FloatArray,
    right: FloatArray,
    step: float,
) -> float:
    """Take some accelerated primal-dual steps at radius 1, and return the next step size.

    This is Algorithm 2 of Chambolle and Pock, "A first-order primal-dual algorithm for convex
    problems with applications to imaging" (2011). `ahead` is the extrapolated estimate, and the
    dual vector of pixel (i, j) is `down[i + 1, j + 1]`, `right[i + 1, j + 1]`.
    """
    height, width = y.shape
    for _ in range(STEPS_PER_CHECK):
        dual_step = 1 / (8 * step)
        momentum = 1 / np.sqrt(1 + 0.7 * step)
        pull = step / (1 + step)
        for i in range(height):
            below = min(i + 1, height - 1)
            for j in range(width):
                p = down[i + 1, j + 1] + dual_step * (ahead[below, j] - ahead[i, j])
                q = right[i + 1, j + 1] + dual_step * (ahead[i, j + 1] - ahead[i, j])
                shrink = 1 / np.sqrt(max(p * p + q * q, 1.0))
                down[i + 1, j + 1], right[i + 1, j + 1] = p * shrink, q * shrink
            for j in range(width):
                flow = down[i + 1, j + 1] - down[i, j + 1] + right[i + 1, j + 1] - right[i + 1, j]
                change = pull * (y[i, j] + flow - estimate[i, j])
                estimate[i, j] += change
                ahead[i, j] = estimate[i, j] + momentum * change
            ahead[i, width] = ahead[i, width - 1]
        step *= momentum
    return step


@kernel(fastmath=True)
def _duality_gap(
    y: FloatArray, estimate: FloatArray, down: FloatArray, right: FloatArray
) -> tuple[float, float]:
    """The gap, which bounds ½ ‖s − s*‖², and ‖y − s‖²."""
    height, width = y.shape
    gap = removed = 0.0
    for i in range(height):
        below = min(i + 1, height - 1)
        for j in range(width):
            value = estimate[i, j]
            dy, dx = estimate[below, j] - value, estimate[i, min(j + 1, width - 1)] - value
            p, q = down[i + 1, j + 1], right[i + 1, j + 1]
            mismatch = y[i, j] - value + p - down[i, j + 1] + q - right[i + 1, j]
            gap += np.sqrt(dy * dy + dx * dx) - p * dy - q * dx + mismatch * mismatch / 2
            removed += (y[i, j] - value) ** 2
    return gap, removed
