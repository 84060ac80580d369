"""Reading YAML by the rules of version 1.2, keeping the line of every value.

PyYAML follows 1.1, where `1e-3` is text, `010` is 8, `off` is false and a repeated key wins.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import yaml

from denoisebench.api.errors import InputError
from denoisebench.suite.location import Location
from denoisebench.suite.shipped import find_suite

SuiteLike = str | os.PathLike[str] | Mapping[str, Any]

MAX_BYTES = 1_000_000
MAX_DEPTH = 40
MAX_VALUES = 200_000
"""Counted with every alias expanded."""

_TAG = "tag:yaml.org,2002:"
_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?[0-9][0-9_]{0,40}",
    "float": r"[-+]?((\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?|\.(inf|Inf|INF))|\.(nan|NaN)",
    "merge": r"<<",
}


@dataclass(frozen=True)
class RawSuite:
    """A suite's raw contents, and where each part came from."""

    data: Any
    name: str = "suite"
    lines: dict[Location, int] = field(default_factory=dict)
    file: Path | None = None

    def line_of(self, location: Location) -> int | None:
        """The line of the value at `location`, or else of the nearest value around it."""
        folded = _fold(location)
        if folded[1:2] == (0,) and folded[:2] not in self.lines:  # One entry, given with no list.
            folded = folded[:1] + folded[2:]
        found = (self.lines.get(folded[:end]) for end in range(len(folded), -1, -1))
        return next(filter(None, found), None)


def raw_suite(suite: SuiteLike) -> RawSuite:
    """The contents of a file, of the shipped suite of this name, or of a mapping."""
    if isinstance(suite, Mapping):
        return RawSuite(dict(suite))
    return read_suite(find_suite(os.fspath(suite)))


def read_suite(path: Path) -> RawSuite:
    """Parse a suite file, without yet looking at what it says."""
    try:
        with path.open("rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(text) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes for a suite")
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        data = None if root is None else loader.value_of(root, ())
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        start = f" from line {error.context_mark.line + 1}" if error.context_mark else ""
        context = f" ({error.context}{start})" if error.context else ""
        raise InputError(f"{path}:{line}: {error.problem}{context}") from None
    except yaml.reader.ReaderError as error:
        line = text.count(b"\n", 0, error.position) + 1
        raise InputError(f"{path}:{line}: {error.reason}; save the file as UTF-8") from None
    if loader.repeats:
        raise InputError("\n".join(f"{path}:{repeat}" for repeat in dict.fromkeys(loader.repeats)))
    return RawSuite(data, str(path), loader.lines, path)


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(_TAG + name, re.compile(f"(?:{text})$")) for name, text in _SCALARS.items()]
    }

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self.lines: dict[Location, int] = {}
        self.repeats: list[str] = []
        self._depth = self._values = 0

    def compose_node(self, parent: yaml.Node | None, index: Any) -> Any:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise _refusal(f"nested deeper than the limit of {MAX_DEPTH} levels", self.get_mark())
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def value_of(self, node: yaml.Node, location: Location, depth: int = 0) -> Any:
        self._values += 1
        if self._values > MAX_VALUES or depth > MAX_DEPTH:
            limit = f"{MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise _refusal(f"aliases expand past the limit of {limit}", node.start_mark)
        self.lines.setdefault(location, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location, depth + 1)
        if isinstance(node, yaml.SequenceNode):
            parts = enumerate(node.value)
            return [self.value_of(part, (*location, i), depth + 1) for i, part in parts]
        return self._scalar(node)

    def _scalar(self, node: yaml.Node) -> Any:
        tag = node.tag.removeprefix(_TAG)
        if not isinstance(node, yaml.ScalarNode) or tag not in (*_SCALARS, "str"):
            raise _refusal("expected plain text or a number", node.start_mark)
        try:
            return int(node.value) if tag == "int" else self.construct_object(node)
        except (ValueError, KeyError, IndexError):
            raise _refusal(f"{node.value!r} is not a valid {tag}", node.start_mark) from None

    def _mapping(self, node: yaml.MappingNode, location: Location, depth: int) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        lines: dict[Any, int] = {}
        for key_node, value_node in node.value:
            if key_node.tag == _TAG + "merge":
                bases = self.value_of(value_node, (*location, "<<"), depth)
                for base in bases if isinstance(bases, list) else [bases]:
                    if not isinstance(base, dict):
                        raise _refusal("only mappings can be merged", key_node.start_mark)
                    merged = base | merged
                continue
            key, line = self._scalar(key_node), key_node.start_mark.line + 1
            if key in lines:
                self.repeats.append(f"{line}: {key!r} is given twice, first on line {lines[key]}")
            inner = (*location, *_fold((key,)))
            lines[key] = self.lines[inner] = line
            own[key] = self.value_of(value_node, inner, depth)
        return merged | own


def _fold(location: Location) -> Location:
    return tuple(part.lower() if isinstance(part, str) else part for part in location)


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
