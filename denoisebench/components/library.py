"""Calling a library's function as a denoiser, although it was not written as `f(y, sigma)`."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from denoisebench.api.errors import InputError
from denoisebench.components.signature import DATA, REQUIRED, Signature

_NOISE_WORDS = re.compile("sigma|std|noise", re.IGNORECASE)
_DOCUMENTED_SECOND = re.compile(r"\s*\w+\(\w+(?:: [\w.]+)?, (\w+)")


def library_signature(function: Callable[..., Any]) -> Signature:
    """What it takes. It may have no second argument, or name that in its docstring alone."""
    try:
        signature = Signature.of(function, "denoiser", DATA["denoiser"])
    except InputError:
        return Signature.of(function, "denoiser", ("y",))
    is_unknown = signature == Signature({}, {}, takes_any=True)
    if is_unknown and (documented := _DOCUMENTED_SECOND.match(function.__doc__ or "")):
        kind = inspect.Parameter.POSITIONAL_ONLY
        data = {n: inspect.Parameter(n, kind, annotation=Any) for n in ("_", documented[1])}
        return Signature({}, {}, takes_any=True, data=data)
    return signature


def can_take_sigma(second: inspect.Parameter) -> bool:
    """False for a second argument such as `size=3` or `window=None`, which keeps its default."""
    return second.default is REQUIRED or is_continuous(second)


def is_continuous(argument: inspect.Parameter) -> bool:
    """Whether an argument's default or its name shows that it takes fractions."""
    return isinstance(argument.default, float) or bool(_NOISE_WORDS.search(argument.name))
