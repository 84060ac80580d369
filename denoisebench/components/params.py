"""Checking a component's parameters against its annotations."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from denoisebench.api.errors import InputError, did_you_mean
from denoisebench.components.component import Component
from denoisebench.components.signature import REQUIRED
from denoisebench.components.targets import Imported, import_target

if TYPE_CHECKING:
    from pydantic import TypeAdapter

IMPORT_PATH = re.compile(r".+:[\w.]+")
_PLAIN_TYPES = (bool, int, float, str)


@dataclass
class CheckedParams:
    """Parameters as the component takes them, and what they drew in."""

    given: Mapping[str, Any]
    values: dict[str, Any] = field(default_factory=dict)
    imports: list[Imported] = field(default_factory=list)
    problems: list[tuple[str, str]] = field(default_factory=list)
    """The name of each parameter at fault, and what is wrong with it."""

    def or_raise(self) -> dict[str, Any]:
        if self.problems:
            raise InputError("; ".join(message for _, message in self.problems))
        return self.values


def check_params(component: Component, params: Mapping[str, Any], folder: Path) -> CheckedParams:
    """Convert `params`, taking paths from `folder` and importing the functions that they name."""
    checked = CheckedParams(params)
    for name, value in params.items():
        try:
            checked.values[name] = _convert(component, name, value, folder, checked.imports)
        except InputError as error:
            checked.problems.append((name, str(error)))
    unfilled = dict(component.parameters)
    if setting := component.second_setting:
        unfilled[setting] = component.call.data[setting]
    for name, parameter in unfilled.items():
        is_supplied = name == "sigma" and component.takes_sigma_by_name and not component.second
        if parameter.default is REQUIRED and name not in params and not is_supplied:
            checked.problems.append((name, f"{component.name} needs the parameter {name!r}"))
    if params.keys() & component.adjustments >= {"sigma", "sigma255"}:
        checked.problems.append(("sigma255", "give sigma or sigma255, not both"))
    return checked


def leaves(value: Any) -> Iterator[Any]:
    """Every value inside nested lists and mappings."""
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from leaves(inner)
    else:
        yield value


def is_plain(values: object) -> bool:
    """Whether YAML could have given these. Live objects belong to the caller's own program."""
    return all(isinstance(leaf, str | int | float | Path | None) for leaf in leaves(values))


def names_code(values: object) -> bool:
    """Whether any of these has the form of `module:name` or `file.py:name`."""
    texts = (leaf for leaf in leaves(values) if isinstance(leaf, str))
    return any(IMPORT_PATH.fullmatch(text.strip()) for text in texts)


def _convert(
    component: Component, name: str, value: Any, folder: Path, imports: list[Imported]
) -> Any:
    if (annotation := component.annotation(name)) is None:
        if component.asks_for(name):
            raise InputError(f"{name!r} is a reserved name, which only the runner supplies")
        if component.call.takes_any or component.init.takes_any:
            return value
        hint = did_you_mean(name, component.parameters)
        raise InputError(f"{component.name} has no parameter {name!r}; {hint}")
    if annotation is Any or (type(value) in _PLAIN_TYPES and type(value) is annotation):
        return value  # pydantic would take long to load, and change nothing.

    def import_function(leaf: Any) -> Any:
        if not (isinstance(leaf, str) and IMPORT_PATH.fullmatch(leaf)):
            return leaf
        imports.append(import_target(leaf, folder))
        return imports[-1].value

    def anchor_path(leaf: Any) -> Any:
        return folder / leaf.expanduser() if isinstance(leaf, Path) else leaf

    from pydantic import ValidationError

    adapter, takes_functions = _adapter(component, name)
    given = _map_leaves(import_function, value) if takes_functions else value
    try:
        return _map_leaves(anchor_path, adapter.validate_python(given))
    except ValidationError as error:
        reasons = dict.fromkeys(_reason(part["loc"], part["msg"]) for part in error.errors())
        shown = f"{value!r:.60}"
        raise InputError(f"{name} of {component.name} is {shown}: {' or '.join(reasons)}") from None


@lru_cache(maxsize=256)
def _adapter(component: Component, name: str) -> "tuple[TypeAdapter[Any], bool]":
    from pydantic import ConfigDict, PydanticUserError, TypeAdapter

    annotation = component.annotation(name)
    config = ConfigDict(arbitrary_types_allowed=True, coerce_numbers_to_str=True)
    try:
        adapter = TypeAdapter(annotation, config=config)
    except PydanticUserError:  # A model or a dataclass brings its own configuration.
        adapter = TypeAdapter(annotation)
    return adapter, "Callable" in repr(annotation)


def _reason(location: tuple[int | str, ...], message: str) -> str:
    message = message.removeprefix("Value error, ").removeprefix("Input ")
    names_a_field = message.startswith(("Field required", "Extra inputs", "Unexpected keyword"))
    return f"{location[-1]}: {message.lower()}" if names_a_field else message


def _map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    if type(value) is dict:
        return {key: _map_leaves(change, inner) for key, inner in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_map_leaves(change, inner) for inner in value)
    return change(value)
