"""The kernels of `image.py` with a third axis: minimise ½ ‖y − s‖² + Σ |∇s| over a volume."""

import numpy as np

from denoisebench import FloatArray, kernel

STEPS_PER_CHECK = 10


@kernel(fastmath=True)
def iterate_volume(
    y: FloatArray,
    estimate: FloatArray,
    ahead: FloatArray,
    deep: FloatArray,
    down: FloatArray,
    right: FloatArray,
    step: float,
) -> float:
    """Take some steps of Chambolle and Pock's Algorithm 2 (2011), and return the next step size."""
    depth, height, width = y.shape
    for _ in range(STEPS_PER_CHECK):
        dual_step = 1 / (12 * step)  # The squared norm of the gradient is 4 for each axis.
        momentum = 1 / np.sqrt(1 + 0.7 * step)
        pull = step / (1 + step)
        for k in range(depth):
            for i in range(height):
                here = ahead[k, i]
                behind, below = ahead[min(k + 1, depth - 1), i], ahead[k, min(i + 1, height - 1)]
                ps, qs, rs = deep[k + 1, i + 1], down[k + 1, i + 1], right[k + 1, i + 1]
                for j in range(width):
                    p = ps[j + 1] + dual_step * (behind[j] - here[j])
                    q = qs[j + 1] + dual_step * (below[j] - here[j])
                    r = rs[j + 1] + dual_step * (here[j + 1] - here[j])
                    shrink = 1 / np.sqrt(max(p * p + q * q + r * r, 1.0))
                    ps[j + 1], qs[j + 1], rs[j + 1] = p * shrink, q * shrink, r * shrink
                before, above = deep[k, i + 1], down[k + 1, i]
                for j in range(width):
                    flow = ps[j + 1] - before[j + 1] + qs[j + 1] - above[j + 1] + rs[j + 1] - rs[j]
                    change = pull * (y[k, i, j] + flow - estimate[k, i, j])
                    estimate[k, i, j] += change
                    here[j] = estimate[k, i, j] + momentum * change
                here[width] = here[width - 1]
        step *= momentum
    return step


@kernel(fastmath=True)
def volume_gap(
    y: FloatArray, estimate: FloatArray, deep: FloatArray, down: FloatArray, right: FloatArray
) -> tuple[float, float]:
    """The gap, which bounds ½ ‖s − s*‖², and ‖y − s‖²."""
    depth, height, width = y.shape
    gap = removed = 0.0
    for k in range(depth):
        for i in range(height):
            for j in range(width):
                value = estimate[k, i, j]
                dz = estimate[min(k + 1, depth - 1), i, j] - value
                dy = estimate[k, min(i + 1, height - 1), j] - value
                dx = estimate[k, i, min(j + 1, width - 1)] - value
                at = k + 1, i + 1, j + 1
                p, q, r = deep[at], down[at], right[at]
                inflow = deep[k, i + 1, j + 1] + down[k + 1, i, j + 1] + right[k + 1, i + 1, j]
                mismatch = y[k, i, j] - value + p + q + r - inflow
                gap += np.sqrt(dz * dz + dy * dy + dx * dx) - p * dz - q * dy - r * dx
                gap += mismatch * mismatch / 2
                removed += (y[k, i, j] - value) ** 2
    return gap, removed
