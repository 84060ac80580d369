"""What `network` needs of a model, whichever library runs it."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from denoisebench import Unavailable

Shape: TypeAlias = tuple[int | None, ...]
"""None stands for an axis of any length."""


class Model(NamedTuple):
    """A loaded network."""

    run: Callable[[Sequence[NDArray[Any]]], NDArray[Any]]
    """From its inputs to its first output."""
    inputs: Sequence[Shape] | None
    """The shapes that it declares. A class declares none."""


def require_packages(user: str, extra: str, *modules: str) -> None:
    """Refuse to go on without the packages of an extra. They are not imported."""
    if missing := [name for name in modules if find_spec(name) is None]:
        raise Unavailable(f"{user} needs {' and '.join(missing)}: pip install '.[{extra}]'")
