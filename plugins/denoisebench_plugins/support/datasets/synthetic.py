"""What the random sources share: the limits on their size, and how a model becomes a source."""

import math
from functools import partial
from typing import Annotated, Protocol

import numpy as np
from pydantic import Field

from denoisebench import FloatArray, InputError, Synthetic

MAX_LENGTH = 20_000_000
MAX_SAMPLES = 1_000_000_000
"""In all of a source's signals together."""

Length = Annotated[int, Field(gt=0, le=MAX_LENGTH)]
Scale = Annotated[float, Field(ge=1e-50, le=1e50)]
Weights = list[Annotated[float, Field(gt=0, allow_inf_nan=False)]] | None


class Model(Protocol):
    """A probability model that signals can be drawn from."""

    def draw(self, rng: np.random.Generator, *, length: int) -> FloatArray: ...


def draws_from(
    model: Model, *, length: int, count: int, bounds: tuple[float, float] | None = None
) -> Synthetic:
    """A source of `count` signals. If both `bounds` are finite, they are its data range."""
    if length * count > MAX_SAMPLES:
        raise InputError(
            f"length × count is {length * count:,} samples, over the limit of {MAX_SAMPLES:,}"
        )
    data_range = bounds if bounds and all(map(math.isfinite, bounds)) else None
    return Synthetic(partial(model.draw, length=length), count, data_range=data_range, model=model)
