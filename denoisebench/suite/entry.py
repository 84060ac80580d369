"""An entry: what a line of a suite has become once it is found and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from denoisebench.api.text import spelled
from denoisebench.api.traits import Range, Traits
from denoisebench.cache.fingerprint import UNKNOWN, Fingerprint
from denoisebench.cache.keys import joint_key, params_key
from denoisebench.components.component import Component

TuningMode = Literal["fixed", "held-out", "oracle"]
Space = Mapping[str, Range | Sequence[Any]]
"""For each parameter to tune, a range or the choices."""


@dataclass(frozen=True)
class Tuning:
    """How a denoiser's parameters are to be chosen."""

    mode: TuningMode
    space: Space
    data: "Entry | None"
    metric: str | None
    widens: bool = False
    """The ranges are the denoiser's own, which the search may pass, and not a suite's limits."""
    tries_defaults: bool = True
    per_item: bool = False
    draws: int | None = None


@dataclass(frozen=True, eq=False)
class Entry:
    """A source, noise, denoiser or metric as a suite names it, at one point of its sweep."""

    label: str
    component: Component
    params: dict[str, Any]
    """As the suite gives them, with the swept ones."""
    swept: Mapping[str, Any] = field(default_factory=dict)
    paths: frozenset[Path] = frozenset()
    """Those among its parameters."""
    fingerprint: Fingerprint = UNKNOWN
    location: tuple[Any, ...] = ()
    optional: bool = False
    train: "Entry | None" = None
    tuning: Tuning | None = None
    traits: Traits = field(default_factory=Traits)
    """This and the rest spare the runner from importing the component."""
    asks_for: frozenset[str] = frozenset()
    """The reserved arguments that it takes."""
    learns: bool = False
    """Its `fit` is to be called."""
    fits_each_level: bool = False
    is_built_in: bool = False
    """All of its code is ours, including any that its parameters name."""
    per_level: Mapping[float, Mapping[str, Any]] = field(default_factory=dict)
    """What is added to `params`, or replaces them, at some noise levels."""
    needs_per_level: Sequence[str] = ()
    """The required parameters that nothing else sets."""
    gpu: str = ""
    """Its parameter `device`, if that names a GPU."""

    def at_level(self, level: float, tuned: Mapping[str, Any]) -> Mapping[str, Any]:
        """All that is added to `params` at a level: its own values, and the tuned ones."""
        return {**self.per_level[level], **tuned} if level in self.per_level else tuned

    @cached_property
    def name(self) -> str:
        """The label, followed by the swept values if there are any."""
        point = ", ".join(f"{name}={spelled(value)}" for name, value in self.swept.items())
        return f"{self.label} ({point})" if point else self.label

    @cached_property
    def columns(self) -> dict[str, Any]:
        """The swept values, by their columns in the results."""
        return {f"{self.component.kind}.{name}": value for name, value in self.swept.items()}

    @cached_property
    def key(self) -> str | None:
        """Covers its code, its parameters and the files that they name."""
        levels = (joint_key(level, params_key(own)) for level, own in self.per_level.items())
        return joint_key(self.fingerprint.key, params_key(self.params), *levels)

    @property
    def mode(self) -> TuningMode:
        """The `tuning` column."""
        return self.tuning.mode if self.tuning else "fixed"
