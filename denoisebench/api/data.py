"""What sources return, and what a denoiser can tell a report of itself."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import InputError
from denoisebench.api.layouts import DeclaredLayout


@dataclass(frozen=True)
class Pair:
    """An item that comes with real noise, so none is added. A missing `sigma` is estimated."""

    clean: FloatArray
    noisy: FloatArray
    sigma: float | None = None


@dataclass(frozen=True)
class Noisy:
    """An item with real noise and no clean counterpart, so that its scores can only be estimated.

    `captures` are further takes of the same scene. Without any, the estimate rests on a model of
    the noise: white noise of this `sigma`, or else what `estimate_noise` finds.
    """

    values: FloatArray
    captures: Sequence[FloatArray] = ()
    sigma: float | None = None


@dataclass(frozen=True)
class Dataset:
    """A finite source. Items are loaded one at a time, and may be loaded more than once."""

    names: Sequence[str]
    load: Callable[[str], FloatArray | Pair | Noisy]
    _: KW_ONLY
    data_range: tuple[float, float] | None = None
    """The least and greatest possible value. Images default to (0, 1); signals have no default."""
    model: object = None
    """A probability model, handed to components that ask for `model`."""
    layout: DeclaredLayout | Mapping[str, DeclaredLayout] | None = None
    """What every item is, or each by its name. Without it, a doubtful shape is refused."""
    score_only: Collection[str] = ()
    """Items that nothing may learn from or be tuned on, as they overlap another test set."""
    notes: Sequence[str] = ()
    """Remarks for the report, such as how many files were passed over."""
    sample_rate: float | Mapping[str, float] | None = None
    """In hertz, for every item or for some by name. Components may ask for it."""


@dataclass(frozen=True)
class Synthetic:
    """A random source. `count` draws are scored, and further ones serve to train and to tune."""

    draw: Callable[["np.random.Generator"], FloatArray]
    count: int
    _: KW_ONLY
    data_range: tuple[float, float] | None = None
    model: object = None
    layout: DeclaredLayout | None = None
    sample_rate: float | None = None


@dataclass(frozen=True)
class Approximation:
    """What an `optimal` denoiser returns when its estimate is not quite the posterior mean."""

    estimate: FloatArray
    excess: float
    """By what share its expected squared error passes the posterior mean's, as by sampling.

    Reports allow for it in the gap. If it is infinite, the estimate is not taken for the optimum.
    """

    def __post_init__(self) -> None:
        if not self.excess >= 0:
            raise InputError(f"an approximation's excess must be 0 or more, not {self.excess}")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> FloatArray:
        return np.array(self.estimate, dtype=dtype, copy=copy)


@dataclass(frozen=True)
class Exhibit:
    """A small table that a class denoiser's `exhibits()` method adds to the report.

    With `plot` set, it is drawn instead: the other columns against the first.
    """

    title: str
    columns: Mapping[str, Sequence[float] | Sequence[str]]
    plot: Literal["linear", "loglog"] | None = None

    def __post_init__(self) -> None:
        if self.plot not in (None, "linear", "loglog"):
            raise InputError(f"an exhibit's plot is 'linear' or 'loglog', not {self.plot!r}")
