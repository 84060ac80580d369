"""Calling a library's function as a denoiser, although it was not written as `f(y, sigma)`."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from denoisebench.api.errors import InputError
from denoisebench.components.signature import DATA, REQUIRED, Signature

_NOISE_WORDS = re.compile("sigma|std|noise", re.IGNORECASE)
_WIDTH_WORDS = re.compile("kernel|filter|width|blur|smooth", re.IGNORECASE)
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


def can_take_sigma(function: Callable[..., Any], argument: inspect.Parameter) -> bool:
    """False for a size, a weight or a width, such as the `sigma` of a Gaussian filter."""
    if argument.default is not REQUIRED and not is_continuous(argument):
        return False
    meaning = _description(function, argument.name)
    if not meaning or "noise" in f"{argument.name} {meaning}".lower():
        return True
    return bool(_NOISE_WORDS.search(argument.name)) and not _WIDTH_WORDS.search(meaning)


def is_continuous(argument: inspect.Parameter) -> bool:
    """Whether an argument's default or its name shows that it takes fractions."""
    return isinstance(argument.default, float) or bool(_NOISE_WORDS.search(argument.name))


def _description(function: Callable[..., Any], name: str) -> str:
    """What its docstring says of an argument, in NumPy's style or Google's."""
    entry = rf"^( *){name}(?: \(.*?\))? ?:(.*(?:\n\1 +.*)*)"
    found = re.search(entry, inspect.getdoc(function) or "", re.MULTILINE)
    return found[2] if found else ""
