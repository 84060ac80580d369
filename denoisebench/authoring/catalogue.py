"""Telling users which components there are, and what each takes."""

import inspect
import shutil
import textwrap
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from denoisebench.api.errors import InputError, Unavailable, did_you_mean
from denoisebench.api.kinds import KINDS, Kind
from denoisebench.api.traits import Range
from denoisebench.components.component import Component
from denoisebench.components.registry import Listing, Registry
from denoisebench.components.signature import REQUIRED
from denoisebench.processes.hosts import SHARED, Hosts, blamed
from denoisebench.suite.reading import read_suite
from denoisebench.suite.shipped import shipped_suites

_REGISTRY = Registry()
_TIMEOUT = 6
"""An import gets ten times as many seconds."""


def overview(topic: str) -> str:
    """A line for each component of one kind, or for each shipped suite."""
    if topic == "suites":
        rows = [(name, "", _opening(path)) for name, path in shipped_suites().items()]
    else:
        kind = next(kind for kind in KINDS if topic == f"{kind}s")
        rows = [(e.name, e.provider, _summary(kind, e)) for e in _REGISTRY.listings(kind)]
    widths = [max((len(row[column]) for row in rows), default=0) for column in (0, 1)]
    lines = (f"  {name:{widths[0]}}  {origin:{widths[1]}}  {text}" for name, origin, text in rows)
    return "\n".join([topic.capitalize(), *lines])


def descriptions(name: str) -> list[str]:
    """One name may belong to several kinds, as `gaussian` does."""
    if ":" in name:
        return [_imported_safely(_describe_target, False, name)]
    known = [(kind, entry) for kind in KINDS for entry in _REGISTRY.listings(kind)]
    found = [
        _imported_safely(_try_describe, entry.is_built_in, kind, entry)
        for kind, entry in known
        if entry.name.lower() == name.lower()
    ]
    if path := shipped_suites().get(name):
        found.append(f"{name}: a suite, in {path}\n\n{_wrap(_description(path))}")
    if not found:
        names = [*(entry.name for _, entry in known), *shipped_suites()]
        raise InputError(f"nothing is named {name!r}; {did_you_mean(name, names)}")
    return found


def suite_schema() -> dict[str, Any]:
    """The JSON Schema. Installed names are examples, which editors offer without insisting."""
    from denoisebench.suite.schema import SuiteFile

    schema = SuiteFile.model_json_schema()
    shapes = {"source": "SourceSection", "noise": "NoiseSection", "denoiser": "DenoiserSection"}
    for kind in KINDS:
        names = [entry.name for entry in _REGISTRY.listings(kind)]
        if kind in shapes:
            schema["$defs"][shapes[kind]]["properties"]["use"]["examples"] = names
        if kind != "noise":
            schema["properties"][f"{kind}s"]["items"]["examples"] = names
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _load(kind: Kind, entry: Listing) -> Component:
    return Component(kind, entry.name, entry.target).load()


def _describe_target(target: str) -> str:
    try:
        return _describe(Component("denoiser", target, target, Path.cwd()).load(), target)
    except InputError:
        return _describe(Component("source", target, target, Path.cwd()).load(), target)


def _summary(kind: Kind, entry: Listing) -> str:
    try:
        _REGISTRY.find(kind, entry.name)
        return _imported_safely(_first_line, entry.is_built_in, kind, entry)
    except InputError as error:
        state = "UNAVAILABLE" if isinstance(error, Unavailable) else "BROKEN"
        return f"{state}: {str(error).splitlines()[0]}"


def _imported_safely(tell: Callable[..., str], is_built_in: bool, *arguments: object) -> str:
    """What a function tells of a component, whose import must not hang or crash this process."""
    if is_built_in:
        return tell(*arguments)
    with closing(Hosts(Path.cwd(), _TIMEOUT)) as hosts, blamed("its import"):
        return hosts.call(SHARED, tell, *arguments)


def _first_line(kind: Kind, entry: Listing) -> str:
    return (inspect.getdoc(_load(kind, entry).code.value) or "").partition("\n")[0]


def _try_describe(kind: Kind, entry: Listing) -> str:
    origin = f"{entry.provider} ({entry.target})"
    try:
        return _describe(_load(kind, entry), origin)
    except Unavailable as error:
        return f"{entry.name}: a {kind} from {origin}\n\n{_wrap(str(error))}"


def _describe(component: Component, origin: str) -> str:
    kind = component.kind
    parameters = [
        f"  {name}: {type_name(part.annotation)}"
        + (" (required)" if part.default is REQUIRED else f" = {part.default!r}")
        for name, part in component.parameters.items()
    ]
    sections = [
        f"{component.name}: a {kind} from {origin}",
        inspect.getdoc(component.code.value) or "",
        "\n".join(["Parameters and their defaults:", *parameters]) if parameters else "",
        "\n".join(_wrap(f"{title}: {text}") for title, text in facts(component) if text),
    ]
    return "\n\n".join(filter(None, sections))


def facts(component: Component) -> Iterator[tuple[str, str]]:
    """What it has declared, each under a title."""
    traits, kind = component.traits, component.kind
    if kind != "source":
        yield "Accepts", ", ".join(traits.accepts)
    if kind == "metric":
        yield "Better", traits.better
        yield "Unit", traits.unit
    for name, axis in traits.tune.items():
        if isinstance(axis, Range):
            unit = f", times σ^{axis.sigma_power:g}" if axis.sigma_power else ""
            yield f"Tunes {name}", f"from {axis.low:g} to {axis.high:g}{unit}"
        else:
            yield f"Tunes {name}", ", ".join(map(str, axis))
    yield "Citation", traits.citation
    yield "Terms", traits.terms


def type_name(annotation: Any) -> str:
    """An annotation in short, without its constraints or module names."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return type_name(parts[0])
    if origin in (Literal, Union, UnionType):
        return " | ".join(map(repr if origin is Literal else type_name, parts))
    if annotation in (NoneType, ...):
        return "None" if annotation is NoneType else "..."
    name = getattr(origin or annotation, "__name__", str(annotation))
    return f"{name}[{', '.join(map(type_name, parts))}]" if parts and name != "Callable" else name


def _description(suite: Path) -> str:
    return " ".join(read_suite(suite).data.get("description", "").split())


def _opening(suite: Path) -> str:
    return textwrap.shorten(_description(suite), 82, placeholder=" …")


def _wrap(text: str) -> str:
    width = min(shutil.get_terminal_size().columns, 100)
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
