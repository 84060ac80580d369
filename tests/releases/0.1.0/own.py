"""The components of suite.yaml. Between them they draw from every kind of seed."""

import numpy as np

from denoisebench import Exhibit, Pair, component


def pictures(*, rng):
    return {"gray": rng.uniform(0.3, 0.7, (6, 8)), "colour": rng.uniform(0.3, 0.7, (6, 6, 3))}


def pairs():
    ramp = np.linspace(0, 1, 32)
    return {f"ramp{n}": Pair(n * ramp, n * ramp + np.sin(99 * ramp) / 10) for n in (1, 2)}


class Shrink:
    def __init__(self, *, share: float):
        self.share = share

    def __call__(self, y, sigma):
        return y - self.share * (y - y.mean())

    def exhibits(self):
        return [Exhibit("share", {"name": ["share"], "value": [self.share]})]


def dither(y, sigma, *, gain: float = 0.3, rng):
    draws = rng.normal(size=y.shape) + np.random.normal(size=y.shape)  # noqa: NPY002
    return gain * y + draws / 100


@component(accepts=["gray"])
def fragile(y, sigma):
    return y if sigma < 0.1 else None


class Mean:
    def fit(self, items, *, rng):
        self.value = np.mean(items) + rng.normal()

    def __call__(self, y, sigma):
        return np.full_like(y, self.value)
