"""Seeds. Stored baselines depend on every draw, so nothing here may ever change."""

import hashlib
from collections.abc import Callable
from functools import partial

import numpy as np

_STREAMS = {"source": 0, "noise": 0, "denoiser": 1, "metric": 2}


def seed_of(*parts: str | int | float) -> int:
    """A seed that depends on these names and numbers alone, never on order of work."""
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=16).digest())


def generator_for(seed: int, kind: str = "source") -> Callable[[], np.random.Generator]:
    """Make, on demand, the generator of one kind of component. It costs as much as a small case."""
    return partial(np.random.default_rng, seed + (_STREAMS[kind] << 128))
