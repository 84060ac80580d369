"""The calling convention: which arguments of a component are data, reserved, or parameters."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any, get_type_hints

from denoisebench.api.errors import InputError, Skip
from denoisebench.api.kinds import Kind

DATA: dict[Kind, tuple[str, ...]] = {
    "source": (),
    "noise": ("clean", "sigma"),
    "denoiser": ("y", "sigma"),
    "metric": ("clean", "estimate"),
}
RESERVED: dict[Kind, tuple[str, ...]] = {
    "source": ("rng",),
    "noise": ("rng", "model", "data_range", "sample_rate"),
    "denoiser": ("rng", "model", "data_range", "sample_rate", "noise", "item_name"),
    "metric": ("rng", "model", "data_range", "sample_rate", "noisy", "sigma", "noise", "risk"),
}
OF_LEVEL = ("sigma", "noise", "noisy")
"""Reserved too in `fit`, which is called for each noise level if it names one."""
ADJUSTMENTS = ("sigma", "sigma255", "sigma_factor", "stabilise", "by_slice")
"""What a suite may set for any denoiser, to change what that is given and told."""
REQUIRED = inspect.Parameter.empty

_LACKING = {
    "risk": "no clean counterpart",
    "model": "a probability model",
    "data_range": "a declared range",
    "sample_rate": "a sampling rate; or set `sample_rate` as a parameter",
    "item_name": "real noise",
    "noise": "a noise model, which `__init__` is not given",
}


@dataclass(frozen=True)
class Signature:
    """What one function, or one method of a class, takes after its data."""

    parameters: Mapping[str, inspect.Parameter]
    reserved: Mapping[str, inspect.Parameter]
    """The reserved names that it asks for."""
    takes_any: bool = False
    data: Mapping[str, inspect.Parameter] = field(default_factory=dict)
    """The arguments that its data goes to."""

    @classmethod
    def of(
        cls,
        function: Callable[..., Any],
        kind: Kind,
        data: tuple[str, ...],
        more: Sequence[str] = (),
    ) -> "Signature":
        """That of a function whose first arguments are `data`, with `more` reserved names."""
        try:
            signature = inspect.signature(function)
            taken = signature.bind_partial(*data).arguments
        except TypeError:
            raise InputError(f"it must take ({', '.join(data)}) as its first arguments") from None
        except ValueError:  # A function written in C may not tell its signature.
            return cls({}, {}, takes_any=True)
        parameters, reserved, takes_any, given = {}, {}, False, {}
        for name, argument in signature.parameters.items():
            if argument.kind is argument.VAR_KEYWORD:
                takes_any = True
            elif argument.kind is argument.VAR_POSITIONAL:
                continue
            elif name in taken:
                given[name] = argument.replace(annotation=_annotation(function, argument))
            elif name in (*RESERVED[kind], *more) and not _is_own_noise(argument):
                reserved[name] = argument.replace(annotation=_annotation(function, argument))
            else:
                parameters[name] = argument.replace(annotation=_annotation(function, argument))
        return cls(parameters, reserved, takes_any, given if len(given) == len(data) else {})

    def complete(self, params: Mapping[str, Any], offered: Mapping[str, Any]) -> dict[str, Any]:
        """Add the reserved arguments that it asks for. `rng` is offered as a factory."""
        supplied = {}
        for name, argument in self.reserved.items():
            if (value := offered.get(name)) is not None:
                supplied[name] = value() if name == "rng" else value
            elif argument.default is REQUIRED and name not in params:
                raise Skip(f"needs data with {_LACKING[name]}")
        return {**supplied, **params}


def _is_own_noise(argument: inspect.Parameter) -> bool:
    """The word is common, as in `noise="poisson"`. With such a default it is a parameter."""
    return (
        argument.name == "noise"
        and argument.default is not None
        and argument.default is not REQUIRED
    )


def _annotation(function: Callable[..., Any], argument: inspect.Parameter) -> Any:
    """Resolve one annotation at a time, since another may name a type that is not imported."""
    holder = SimpleNamespace(__annotations__={"value": argument.annotation})
    try:
        hint = get_type_hints(holder, _globals_of(function), include_extras=True)["value"]
    except Exception:  # Python lets an annotation be anything, even a remark.
        return Any
    is_no_type = hint is REQUIRED or inspect.isroutine(hint) or isinstance(hint, tuple | list)
    return Any if is_no_type else hint


def _globals_of(function: Any) -> dict[str, Any]:
    function = inspect.unwrap(function)
    if isinstance(function, partial):
        return _globals_of(function.func)
    return getattr(function, "__globals__", None) or getattr(function.__call__, "__globals__", {})
