"""Write the generated parts of docs/api.md and docs/components.md, or `--check` that they hold."""

import inspect
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from unittest.mock import MagicMock

import griffe

import denoisebench
from denoisebench.api.kinds import KINDS
from denoisebench.authoring.catalogue import facts, type_name
from denoisebench.components.component import Component
from denoisebench.components.registry import Registry
from denoisebench.components.signature import REQUIRED
from denoisebench.suite.reading import read_suite
from denoisebench.suite.shipped import shipped_suites

ROOT = Path(__file__).parents[1]
MARK = "<!-- The rest is written by scripts/reference_pages.py, from the code. -->"
_INTERNAL = re.compile(r"_(?!_call__)|contents|require_fit|\w+_named")


def api() -> Iterator[str]:
    package = griffe.load("denoisebench", search_paths=[ROOT])
    yield "## Signatures"
    for name in sorted(denoisebench.__all__, key=str.lower):
        member = package[name].final_target
        if member.is_function or member.is_class:
            yield f"### `{name}{'()' * member.is_function}`"
            yield from _function(member) if member.is_function else _class(member)


def _function(function: griffe.Function) -> Iterator[str]:
    yield _code(function.signature(return_type=True))
    yield from _prose(function.docstring.value if function.docstring else "")


def _class(cls: griffe.Class) -> Iterator[str]:
    if cls.parameters:
        yield _code(cls.signature())
    yield from _prose(cls.docstring.value)
    rows = [
        (f"`{name}{'()' * member.is_function}`", member.docstring.value)
        for name, member in cls.members.items()
        if member.docstring and not _INTERNAL.match(name)
    ]
    yield _table(["Member", "Is"], rows)


def _code(signature: str) -> str:
    """With an argument to a line, if it is long."""
    if len(signature) > 80:
        name, arguments, result = re.fullmatch(r"(\w+)\((.*)\)( -> .*|)", signature).groups()
        lines = (f"    {each},\n" for each in re.split(r", (?=[*/]|\w+:)", arguments))
        signature = f"{name}(\n{''.join(lines)}){result}"
    return f"```py\n{signature}\n```"


def components() -> Iterator[str]:
    # These are described whether or not the packages that they wrap are installed.
    sys.modules.update(bm3d=MagicMock(), bm4d=MagicMock())
    for kind in KINDS:
        built_in = [each for each in Registry().listings(kind) if each.is_built_in]
        yield f"## {kind.capitalize()}s"
        for entry in built_in:
            yield f"### `{entry.name}`"
            yield from _component(Component(kind, entry.name, entry.target).load())
    yield "## Suites"
    yield "`denoisebench run NAME` runs one. Each name leads to its results."
    rows = [
        (f"[`{name}`](../reports/reference/{name}.md)", read_suite(path).data["description"])
        for name, path in shipped_suites().items()
    ]
    yield _table(["Suite", "Measures"], rows)


def _component(component: Component) -> Iterator[str]:
    docstring = inspect.getdoc(component.code.value)
    yield from _sections(docstring, "text")
    meanings = {
        name: each.description
        for section in _sections(docstring, "parameters")
        for each in section
        for name in each.name.split(", ")
    }
    rows = [
        (
            f"`{name}`",
            f"`{type_name(part.annotation).replace(' | ', ' or ')}`",
            "required" if part.default is REQUIRED else f"`{part.default!r}`",
            meanings.get(name, ""),
        )
        for name, part in component.parameters.items()
    ]
    yield _table(["Parameter", "Type", "Default", "Meaning"], rows)
    yield "\n".join(f"- **{title}:** {text}" for title, text in facts(component) if text)


def _prose(docstring: str) -> Iterator[str]:
    yield from _sections(docstring, "text")
    for arguments in _sections(docstring, "parameters"):
        yield _table(["Argument", "Meaning"], [(f"`{a.name}`", a.description) for a in arguments])
    for errors in _sections(docstring, "raises"):
        yield _table(["Raises", "When"], [(f"`{e.annotation}`", e.description) for e in errors])


def _sections(docstring: str, kind: str) -> list:
    parsed = griffe.Docstring(docstring).parse("google", warnings=False)
    return [section.value for section in parsed if section.kind.value == kind]


def _table(header: Sequence[str], rows: Sequence[Iterable[str]]) -> str:
    cells = [header, ["---"] * len(header), *rows] if rows else []
    lines = (" | ".join(" ".join(c.split()).replace("|", "\\|") for c in row) for row in cells)
    return "\n".join(f"| {line} |" for line in lines)


for page, blocks in {"api.md": api(), "components.md": components()}.items():
    file = ROOT / "docs" / page
    old = file.read_text(encoding="utf-8")
    new = "\n\n".join([old.partition(MARK)[0] + MARK, *filter(None, blocks)]) + "\n"
    if "--check" not in sys.argv:
        file.write_text(new, encoding="utf-8", newline="\n")
    elif new != old:
        sys.exit(f"docs/{page} is out of date: run python scripts/reference_pages.py")
