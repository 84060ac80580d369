"""The optional `component` decorator, and what it declares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar, get_args

from denoisebench.api.errors import InputError, did_you_mean

Layout = Literal["signal", "gray", "colour", "volume"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)
_USUAL_LAYOUTS: tuple[Layout, ...] = ("signal", "gray", "colour")
Direction = Literal["higher", "lower"]
_Train = Literal["source", "optional"] | Mapping[str, object]

_ATTRIBUTE = "__denoisebench__"
_Target = TypeVar("_Target")


@dataclass(frozen=True)
class Range:
    """A positive interval that tuning searches on a log scale.

    Both ends are multiplied by `sigma ** sigma_power`, so one range can serve every noise level.
    """

    low: float
    high: float
    sigma_power: float = 0.0

    def __post_init__(self) -> None:
        if not 0 < self.low < self.high < float("inf"):
            raise InputError(f"a range needs 0 < low < high, not {self.low} and {self.high}")


@dataclass(frozen=True)
class Traits:
    """What a component has declared; see `component` for each field."""

    accepts: tuple[Layout, ...] = _USUAL_LAYOUTS
    tune: Mapping[str, Range | Sequence[object]] = field(default_factory=dict)
    train: _Train = "source"
    optimal: bool = False
    timed: bool = True
    better: Direction = "higher"
    unit: str = ""
    citation: str = ""
    terms: str = ""
    prepare: Callable[..., object] | None = None
    isolated: bool = False
    relative: bool = False


def component(
    *,
    accepts: Sequence[Layout] = _USUAL_LAYOUTS,
    tune: Mapping[str, Range | Sequence[object]] | None = None,
    train: _Train = "source",
    optimal: bool = False,
    timed: bool = True,
    better: Direction = "higher",
    unit: str = "",
    citation: str = "",
    terms: str = "",
    prepare: Callable[..., object] | None = None,
    isolated: bool = False,
    relative: bool = False,
) -> Callable[[_Target], _Target]:
    """Declare facts about a source, noise, denoiser or metric, which is otherwise unchanged.

    Args:
        accepts: The layouts of data that it handles. It is skipped on the others.
            By default, all but `"volume"`.
        tune: For each tunable parameter of a denoiser, a `Range` or a list of choices:
            numbers, text or tuples of them.
        train: What `fit` learns from when a suite names nothing: fresh draws from the scored
            `"source"`, a source entry as in a suite, or nothing if fitting is `"optional"`.
        optimal: The denoiser is the posterior mean, so reports measure the others against it
            wherever it is told the true noise model. One that samples returns an `Approximation`.
        timed: False if the time that a call takes says nothing about the method.
        better: Whether a `"higher"` or a `"lower"` value of a metric is better.
        unit: A metric's unit, such as `"dB"`, which also selects the gate's tolerances.
        citation: The work to cite.
        terms: The terms of use of a source's data, or of a wrapped package.
        prepare: Called while a suite is read, with those parameters that it names, to download
            weights or to raise `Unavailable` or `InputError` before any case runs.
        isolated: A built-in runs what the user supplies, so it gets processes of its own and its
            cached results are checked, as those of any other plugin are.
        relative: A metric sets the error against the noise's power. With no clean data both are
            estimates, and its intervals allow for how they err together.
    """
    for kind in accepts:
        if kind not in LAYOUTS:
            raise InputError(f"accepts: unknown kind {kind!r}; {did_you_mean(kind, LAYOUTS)}")
    if better not in get_args(Direction):
        raise InputError(f"better: expected 'higher' or 'lower', not {better!r}")
    traits = Traits(
        accepts=tuple(accepts),
        tune=tune or {},
        train=train,
        optimal=optimal,
        timed=timed,
        better=better,
        unit=unit,
        citation=citation,
        terms=terms,
        prepare=prepare,
        isolated=isolated,
        relative=relative,
    )

    def declare(target: _Target) -> _Target:
        setattr(target, _ATTRIBUTE, traits)
        return target

    return declare


def traits_of(target: object) -> Traits:
    """What a function or a class has declared, or else the defaults."""
    inherited = traits_of(target.func) if isinstance(target, partial) else Traits()
    return getattr(target, _ATTRIBUTE, inherited)
