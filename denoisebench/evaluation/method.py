"""A method: the one way in which a component is set up and called."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Protocol

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.api.kinds import Kind
from denoisebench.api.text import listed
from denoisebench.api.traits import Layout, Traits
from denoisebench.components.component import Component
from denoisebench.components.signature import Signature
from denoisebench.evaluation.adjustment import Adjustment
from denoisebench.evaluation.seeds import generator_for
from denoisebench.evaluation.slices import slice_by_slice
from denoisebench.evaluation.training import TrainingNoise

_CHANNELS = "channel_axis"
"""scikit-image takes a colour image for a volume unless it is told of this."""
_PLURALS = {
    "signal": "1-D signals",
    "gray": "gray images",
    "colour": "colour images",
    "volume": "volumes",
}


class Bindable(Protocol):
    """A `Method`, or something that stands in for one."""

    @property
    def component(self) -> Component: ...

    @property
    def asks_for(self) -> Collection[str]: ...

    def bind(self, layout: Layout, seed: int, **offered: Any) -> Callable[..., Any]: ...


@dataclass(frozen=True, eq=False)
class Method:
    """A component with its parameters. A class is set up when it is first needed."""

    component: Component
    params: Mapping[str, Any]
    """Those that each call takes."""
    set_up: Callable[[], Callable[..., Any]]
    adjustment: Adjustment

    @classmethod
    def of(
        cls,
        component: Component,
        values: Mapping[str, Any],
        training: Sequence[FloatArray] | None = None,
        training_noise: Callable[[], TrainingNoise] | None = None,
        **offered: Any,
    ) -> "Method":
        """From checked parameters, what to fit on, and the reserved arguments of set-up."""
        for_setup, for_call = component.split(values)
        # A library's own `sigma` may be something else, such as a width for each axis.
        names = [n for n in component.adjustments if isinstance(for_call.get(n), int | float)]
        adjustment = Adjustment(**{name: for_call.pop(name) for name in names})

        def of_level(fit: Signature) -> Mapping[str, Any]:
            if training_noise is None or not component.fits_each_level:
                return {}
            return training_noise().offered(fit, adjustment)

        set_up = partial(_set_up, component, for_setup, training, offered, of_level)
        return cls(component, for_call, set_up, adjustment)

    @cached_property
    def ready(self) -> Callable[..., Any]:
        """The function itself, or an instance of the class."""
        return self.set_up()

    @property
    def asks_for(self) -> Collection[str]:
        """The reserved arguments that a call names."""
        return self.component.call.reserved

    @cached_property
    def takes_noise(self) -> bool:
        """Whether its argument `noise` gets the noise model.

        Not if the suite sets it, nor in a library's function that has no σ, such as `wiener`.
        """
        argument = self.component.call.reserved.get("noise")
        if argument is None or "noise" in self.params:
            return False
        return argument.default is not None or self._gets_sigma_second

    @cached_property
    def _gets_sigma_second(self) -> bool:
        return self.component.takes_sigma_second and self.component.second not in self.params

    def bind(self, layout: Layout | None, seed: int, **offered: Any) -> Callable[..., Any]:
        """A function of the data alone, given those `offered` arguments that it asks for."""
        if layout == "volume" and self.adjustment.by_slice:
            return slice_by_slice(self.bind("gray", seed, **offered))
        component, params = self.component, self.params
        if layout is not None:
            require_accepted(component.traits, layout, component.kind)
        ready = self.ready
        if reserved := component.call.reserved:
            if "rng" in reserved:
                offered["rng"] = generator_for(seed, component.kind)
            if not self.takes_noise:
                offered.pop("noise", None)
            params = component.call.complete(params, offered)

        if layout == "colour" and component.is_from_library and _CHANNELS in component.parameters:
            params = {_CHANNELS: -1, **params}

        def call(*data: Any) -> Any:
            named = params
            if not self._gets_sigma_second:
                data, named = _without_sigma_second(component, params, *data)
            with component.code.scope:
                return ready(*data, **named)

        return call


def _without_sigma_second(
    component: Component, params: Mapping[str, Any], y: FloatArray, sigma: float
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """The arguments of a denoiser whose second one is set, left at its default, or absent."""
    named = dict(params)
    if component.takes_sigma_by_name:
        named.setdefault("sigma", sigma)
    second = component.second
    return ((y, named.pop(second)) if second and second in named else (y,)), named


def require_accepted(traits: Traits, layout: Layout, kind: Kind) -> None:
    """Skip a component that does not take data of this layout."""
    if layout not in (accepts := traits.accepts):
        taken = listed(_PLURALS[each] for each in accepts)
        can_slice = layout == "volume" and "gray" in accepts and kind == "denoiser"
        advice = "; set by_slice to true to run it on each slice" if can_slice else ""
        raise Skip(f"it takes {taken}, not {_PLURALS[layout]}{advice}")


def _set_up(
    component: Component,
    params: Mapping[str, Any],
    training: Sequence[FloatArray] | None,
    offered: Mapping[str, Any],
    of_level: Callable[[Signature], Mapping[str, Any]],
) -> Any:
    ready, offered = component.code.value, {**offered, "rng": generator_for(0)}
    if component.is_class:
        fit = None if training is None else component.fit
        for_fit = fit.complete({}, {**offered, **of_level(fit)}) if fit else {}
        with component.code.scope:
            ready = ready(**component.init.complete(params, offered))
            if fit is not None and training is not None:
                ready.fit([item.copy() for item in training], **for_fit)
    return ready
