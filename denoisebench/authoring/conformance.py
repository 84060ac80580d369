"""Does a component keep the plugin contract?"""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from denoisebench.api.errors import InputError, did_you_mean
from denoisebench.api.kinds import KINDS, Kind
from denoisebench.api.traits import Range
from denoisebench.authoring.behaviour import behaviour
from denoisebench.authoring.check_result import CheckResult, Fault, attempt
from denoisebench.authoring.families import Family, modelled_families, plain_families
from denoisebench.authoring.harness import SIGMA, Harness
from denoisebench.authoring.source_checks import source_checks
from denoisebench.components.component import Component, Target
from denoisebench.components.params import check_params
from denoisebench.components.registry import Registry
from denoisebench.direct import find


def check(
    component: Target,
    *,
    kind: Kind | None = None,
    params: Mapping[str, Any] | None = None,
    model: object = None,
) -> None:
    """Assert that a component keeps the contract, as `denoisebench check` does.

    Args:
        component: A registered name, an import path, `file.py:name`, or a callable.
        kind: `source`, `noise`, `denoiser` or `metric`. By default, the kind that a name is
            registered as, and `denoiser` for anything else.
        params: Values for its parameters.
        model: The probability model to give it; by default, that of each installed source.

    Raises:
        AssertionError: A check failed. The message lists each failure, and what to change.
        InputError: The component cannot be loaded, or a parameter is bad.
    """
    __tracebackhide__ = True  # pytest shows the author's test, not this function.
    for loaded in components_of(component, kind, params or {}):
        found = check_results(loaded, params or {}, model)
        if failures := [f"  {result}" for result in found if result.status == "fail"]:
            raise AssertionError("\n".join([f"{loaded.name} does not conform:", *failures]))


def components_of(use: Target, kind: Kind | None, params: Mapping[str, Any]) -> list[Component]:
    """What `use` stands for. Of several kinds with one name, those that take the parameters."""
    if kind is not None and kind not in KINDS:
        raise InputError(f"unknown kind {kind!r}; {did_you_mean(kind, KINDS)}")
    if kind is not None or not isinstance(use, str) or ":" in use or use.endswith(".py"):
        return [find(kind or "denoiser", use)]
    registry = Registry()
    names = {each: {entry.name.lower() for entry in registry.listings(each)} for each in KINDS}
    if not (kinds := [each for each in KINDS if use.lower() in names[each]]):
        hint = did_you_mean(use, set().union(*names.values()))
        raise InputError(f"no installed component is called {use!r}; {hint}")
    found = [find(each, use) for each in kinds]
    return [each for each in found if params.keys() <= each.parameters.keys()] or found


def check_results(
    component: Component, params: Mapping[str, Any], model: object = None
) -> Iterator[CheckResult]:
    """Run each check in this process, and give its result as soon as it is known."""
    values = check_params(component, params, Path.cwd()).or_raise()
    component.prepare(values)
    if component.kind == "source":
        yield from source_checks(component, params)
        return
    if component.traits.tune:
        yield attempt("declarations", "tuning ranges", partial(_tunable, component))
    ran = False
    for group in (_families(component, model), _large_families(component, model)):
        for data, families in group:
            for result in behaviour(data, [Harness(component, values, each) for each in families]):
                ran = ran or result.status != "skip"
                yield result
        if ran:
            return
    advice = "If it needs a model of its own, pass one: denoisebench.check(..., model=...)"
    yield CheckResult("fail", "all data", "applies", f"it skipped every input. {advice}")


def _families(component: Component, model: object) -> Iterator[tuple[str, list[Family]]]:
    for kind in component.traits.accepts:
        yield kind, plain_families(kind, model)
    if model is None and component.asks_for("model") and "signal" in component.traits.accepts:
        for source, family in modelled_families(Registry()):
            yield f"model of {source}", [family]


def _large_families(component: Component, model: object) -> Iterator[tuple[str, list[Family]]]:
    for kind in component.traits.accepts:
        if kind in ("gray", "colour"):
            yield f"large {kind}", plain_families(kind, model, is_large=True)


def _tunable(component: Component) -> None:
    def problem(name: str, value: object) -> str | None:
        return dict(check_params(component, {name: value}, Path.cwd()).problems).get(name)

    for name, axis in component.traits.tune.items():
        if isinstance(axis, Range):
            ends = (end * SIGMA**axis.sigma_power for end in (axis.low, axis.high))
            # Tuning rounds the values of a parameter that takes whole numbers.
            problems = [problem(name, end) and problem(name, round(end)) for end in ends]
        else:
            problems = [problem(name, choice) for choice in axis]
        if first := next(filter(None, problems), None):
            raise Fault(f"{first}. Correct @component(tune=...)")
