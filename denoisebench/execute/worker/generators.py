"""Seeding the global generators, so that code which ignores `rng` still scores the same."""

import random
import sys
from typing import Any

import numpy as np

_unused_seed: list[int] = []


def seed_globally(seed: int) -> None:
    """Seed Python's, NumPy's and PyTorch's, also if PyTorch is imported only later."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed % 2**63)
    elif _unused_seed:
        _unused_seed[0] = seed
    else:
        _unused_seed.append(seed)
        sys.addaudithook(_seed_torch_on_import)


def _seed_torch_on_import(event: str, _: tuple[Any, ...]) -> None:
    """PyTorch imports many more modules after it has made its generator."""
    if (
        event == "import"
        and _unused_seed
        and "default_generator" in getattr(sys.modules.get("torch"), "__dict__", ())
    ):
        sys.modules["torch"].default_generator.manual_seed(_unused_seed.pop() % 2**63)
