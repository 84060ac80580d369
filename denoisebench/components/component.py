"""A component, and how a name, an import path or a file becomes one."""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from denoisebench.api.errors import InputError
from denoisebench.api.kinds import Kind
from denoisebench.api.text import name_of
from denoisebench.api.traits import Traits, traits_of
from denoisebench.components.library import can_take_sigma, is_continuous, library_signature
from denoisebench.components.origins import is_library
from denoisebench.components.scope import Scope
from denoisebench.components.signature import ADJUSTMENTS, DATA, OF_LEVEL, REQUIRED, Signature
from denoisebench.components.targets import Imported, import_path, import_target

if TYPE_CHECKING:
    from denoisebench.components.registry import Registry

Target = str | Callable[..., Any]

_SETTABLE = ("noise", "sample_rate")
"""The reserved arguments that a suite may set."""


@dataclass(frozen=True, eq=False)
class Component:
    """A plugin's function or class. It travels to another process as its address alone."""

    kind: Kind
    name: str
    target: Target
    """`module:attribute`, `file.py:attribute`, or the callable itself."""
    folder: Path | None = None
    """Where to look first; None for what is installed."""
    handle: int = 0
    """Tells handed-over callables apart, even once they are copied to another process."""
    is_built_in: bool = False
    """It comes with denoisebench, so it needs no process of its own and no second look."""

    @classmethod
    def find(cls, kind: Kind, use: Target, folder: Path, registry: "Registry") -> "Component":
        """The component that a name, an import path, a file or a callable stands for."""
        if not isinstance(use, str):
            return cls(kind, name_of(use), import_path(use) or use, handle=id(use))
        if ":" in use:
            return cls(kind, use, use, folder)
        listing = registry.find(kind, use.strip())
        return cls(kind, listing.name, listing.target, is_built_in=listing.is_built_in)

    def __reduce__(self) -> tuple[Any, ...]:
        return Component, tuple(getattr(self, field.name) for field in fields(self))

    @property
    def identity(self) -> object:
        """The same for every copy of one component."""
        return self.kind, self.handle or self.target

    def load(self) -> "Component":
        """Import it and read its signatures, so that a bad one is refused now."""
        if not callable(self.code.value):
            raise InputError(f"{self.name} is not a function or a class")
        try:
            with self.code.scope:
                self.asks_for("rng")
        except InputError as error:
            raise InputError(f"{self.name} is not a {self.kind}: {error}") from None
        return self

    @cached_property
    def code(self) -> Imported:
        if isinstance(self.target, str):
            return import_target(self.target, self.folder)
        return Imported(self.target, None, Scope())

    @cached_property
    def traits(self) -> Traits:
        return traits_of(self.code.value)

    @cached_property
    def is_class(self) -> bool:
        return inspect.isclass(self.code.value) and self.kind != "source"

    @cached_property
    def is_from_library(self) -> bool:
        """Whether it is an installed function that was not made a denoiser by its authors."""
        spec = getattr(sys.modules.get(self.code.module or ""), "__spec__", None)
        is_registered = self.folder is None and not self.handle
        is_ours = is_registered or self.is_class or self.traits != Traits()
        return self.kind == "denoiser" and not is_ours and spec is not None and is_library(spec)

    @cached_property
    def call(self) -> Signature:
        if self.is_from_library:
            return library_signature(self.code.value)
        if not self.is_class:
            return Signature.of(self.code.value, self.kind, DATA[self.kind])
        return self._method("__call__", DATA[self.kind])

    @cached_property
    def init(self) -> Signature:
        has_init = self.is_class and self.code.value.__init__ is not object.__init__
        return self._method("__init__", ()) if has_init else Signature({}, {})

    @cached_property
    def fit(self) -> Signature | None:
        learns = self.is_class and callable(getattr(self.code.value, "fit", None))
        return self._method("fit", ("items",), OF_LEVEL) if learns else None

    @property
    def fits_each_level(self) -> bool:
        """Whether its `fit` asks about the noise."""
        return self.fit is not None and any(name in self.fit.reserved for name in OF_LEVEL)

    @cached_property
    def parameters(self) -> Mapping[str, inspect.Parameter]:
        return {**self.init.parameters, **self.call.parameters}

    @cached_property
    def second(self) -> str | None:
        """The name of a denoiser's argument for σ, which a suite may set as any other.

        A library's function often has something else there, such as a weight or a window.
        """
        has_two = self.kind == "denoiser" and len(self.call.data) > 1
        name = list(self.call.data)[-1] if has_two else None
        return None if name in self.init.parameters or self.init.takes_any else name

    @cached_property
    def takes_sigma_second(self) -> bool:
        """Whether its second argument gets σ if the suite does not set that."""
        if not (self.is_from_library and self.call.data):
            return True
        second = self.call.data.get(self.second or "")
        return second is not None and can_take_sigma(self.code.value, second)

    @property
    def second_setting(self) -> str | None:
        """The name of its second argument, if that is an ordinary parameter and never gets σ."""
        return None if self.takes_sigma_second else self.second

    @cached_property
    def takes_sigma_by_name(self) -> bool:
        """Whether it is a library's function with a later argument `sigma` that can get σ."""
        later = self.parameters.get("sigma")
        return self.is_from_library and later is not None and can_take_sigma(self.code.value, later)

    def may_be_whole(self, name: str) -> bool:
        """Whether this may be a size or a count: libraries seldom annotate those."""
        found = {**self.call.data, **self.call.parameters}.get(name)
        if not self.is_from_library or found is None:
            return False
        return found.annotation is Any and not is_continuous(found)

    def annotation(self, name: str) -> Any:
        """The type of a parameter that a suite may set; None if there is none of that name."""
        if found := self.call.data[name] if name == self.second else self.parameters.get(name):
            return found.annotation
        is_settable = name in _SETTABLE or self.is_from_library
        if is_settable and (found := {**self.init.reserved, **self.call.reserved}.get(name)):
            return None if "NoiseModel" in str(found.annotation) else found.annotation
        if name not in self.adjustments:
            return None
        from pydantic import Field

        is_switch = name in ("stabilise", "by_slice")
        return bool if is_switch else Annotated[float, Field(ge=0, allow_inf_nan=False)]

    @cached_property
    def adjustments(self) -> list[str]:
        """Those of a denoiser's adjustments that it has no parameter of its own for."""
        own = {*self.parameters, self.second_setting}
        return [n for n in ADJUSTMENTS if self.kind == "denoiser" and n not in own]

    def asks_for(self, reserved: str) -> bool:
        return self.sets_up_with(reserved) | (reserved in self.call.reserved)

    def sets_up_with(self, reserved: str) -> bool:
        return any(reserved in part.reserved for part in (self.init, self.fit) if part)

    def split(self, params: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Share parameters out between set-up and the call."""
        if not self.is_class:
            return {}, dict(params)
        of_call = {*self.call.parameters, *self.call.reserved, self.second, *self.adjustments}
        for_call = {name: params[name] for name in params if name in of_call}
        of_init = {*self.init.parameters, *self.init.reserved}
        rest = (name for name in params if name in of_init or name not in for_call)
        return {name: params[name] for name in rest}, for_call

    def prepare(self, values: Mapping[str, Any]) -> None:
        """Call the `prepare` that it declares, if the parameters that this needs are all known."""
        if (prepare := self.traits.prepare) is None:
            return
        wanted = inspect.signature(prepare).parameters
        defaults = {n: p.default for n, p in self.parameters.items() if p.default is not REQUIRED}
        known = {name: value for name, value in {**defaults, **values}.items() if name in wanted}
        if all(name in known or each.default is not REQUIRED for name, each in wanted.items()):
            with self.code.scope:
                prepare(**known)

    def _method(self, name: str, data: tuple[str, ...], more: tuple[str, ...] = ()) -> Signature:
        cls = self.code.value
        if not any(name in vars(base) for base in cls.__mro__):
            raise InputError(f"a class needs a method {name}(self, {', '.join(data)})")
        is_bound = isinstance(inspect.getattr_static(cls, name), staticmethod | classmethod)
        data = data if is_bound else ("self", *data)
        return Signature.of(getattr(cls, name), self.kind, data, more)
