"""Calling one denoiser on one array, in this process."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_item, digest
from denoisebench.api.errors import InputError, Skip
from denoisebench.api.kinds import Kind
from denoisebench.api.layouts import DeclaredLayout, arranged, lone_layout
from denoisebench.cache.fingerprint import Fingerprinter, named_files
from denoisebench.cache.keys import joint_key, params_key, stamp_of
from denoisebench.components.component import Component, Target
from denoisebench.components.params import check_params
from denoisebench.components.registry import Registry
from denoisebench.evaluation.evaluate import evaluate
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Sample
from denoisebench.evaluation.training import TrainingNoise
from denoisebench.noise.model import NoiseModel

_NUMBERS = frozenset({bool, int, float})


def denoise(
    denoiser: Target,
    y: ArrayLike,
    sigma: float | None = None,
    *,
    model: object = None,
    train: Sequence[ArrayLike] | None = None,
    data_range: tuple[float, float] | None = None,
    sample_rate: float | None = None,
    layout: DeclaredLayout | None = None,
    **params: Any,
) -> FloatArray:
    """Denoise a signal, an image or a volume, and give a new float64 array of the same shape.

    Args:
        denoiser: A registered name, an import path, `file.py:name`, or a callable.
        y: An array of shape (n,), (h, w), (h, w, 3) or (d, h, w). All but signals lie
            on a 0 to 1 scale.
        sigma: The noise's standard deviation, in the units of `y`; by default, the whole
            noise model is estimated.
        model: The source's probability model, for a Bayesian denoiser.
        train: Clean items, for a denoiser that learns.
        data_range: The least and greatest possible value of a signal.
        sample_rate: A recording's sampling rate in hertz, for a denoiser that asks for it.
        layout: `signal`, `image` or `volume`, for a shape that could be either of two.
        **params: The denoiser's parameters, and `stabilise`, `by_slice` or `sigma_factor` as in
            a suite. `noise` takes a `NoiseModel`, in place of `sigma`.

    Raises:
        InputError: The name, a parameter or the array is bad.
        Skip: The denoiser does not apply to this data.
    """
    given = as_item(y)
    kind = lone_layout(given, layout)
    noisy = arranged(given, kind)
    if sigma is not None and not 0 <= sigma < np.inf:
        raise InputError(f"sigma must be finite and not negative, not {sigma}")
    if isinstance(params.get("noise"), NoiseModel):  # Anything else is the denoiser's own.
        if sigma is not None:
            raise InputError("give sigma or a noise model, not both")
        noise = params.pop("noise")
        noise.require_fit(noisy)
    elif sigma is None:
        from denoisebench.noise.estimate import estimate_noise

        noise = estimate_noise(noisy)
    else:
        noise = _white_noise(float(sigma))
    data_range = data_range or (None if kind == "signal" else (0.0, 1.0))
    sample = Sample(
        noisy, None, kind, noise, data_range=data_range, model=model, sample_rate=sample_rate
    )
    component = find("denoiser", denoiser)
    if sigma is not None and component.second_setting == "sigma":
        params["sigma"] = sigma  # As in a suite, naming it sets it, although it is no noise level.
    is_function = component.is_built_in and not component.is_class
    if is_function and train is None and _NUMBERS.issuperset(map(type, params.values())):
        method = _kept_method(component, **params)
    else:
        method = _method(component, params, train, sample)
    estimate = evaluate(method, sample).or_raise()
    return estimate if noisy is given else np.moveaxis(estimate, 0, 2)


def find(kind: Kind, use: Target) -> Component:
    """Load a component. A file is read afresh each time, since it may have been edited."""
    return (_registered if isinstance(use, str) and ":" not in use else _load)(kind, use)


def _load(kind: Kind, use: Target) -> Component:
    return Component.find(kind, use, Path.cwd(), Registry()).load()


_registered: Callable[[Kind, Any], Component] = cache(_load)


@lru_cache
def _white_noise(sigma: float) -> NoiseModel:
    return NoiseModel(sigma, origin="assumed")


@lru_cache(maxsize=64, typed=True)
def _kept_method(function: Component, /, **numbers: float) -> Method:
    """Checking the parameters anew would take longer than denoising a short signal does."""
    return Method.of(function, check_params(function, numbers, Path()).or_raise())


def _method(
    component: Component, params: dict[str, Any], train: Sequence[ArrayLike] | None, sample: Sample
) -> Method:
    values = check_params(component, params, Path.cwd()).or_raise()
    if train is not None and component.fit is None:
        raise InputError(f"{component.name} has no `fit` method, so nothing to train")
    items = None if train is None else [as_item(item) for item in train]
    if train is None and component.fits_each_level:
        items = _default_training(component)
    offered = {name: getattr(sample, name) for name in ("model", "data_range", "sample_rate")}
    noise = partial(TrainingNoise.like, sample, items or ())
    method = Method.of(component, values, items, noise, **offered)
    if component.is_class and items is None:
        return replace(method, set_up=lambda: _default_instance(component, values, offered))
    return method


def _default_instance(component: Component, values: dict[str, Any], offered: dict[str, Any]) -> Any:
    """Set a class up as a suite would with no `train`."""
    if component.fit and component.traits.train == "source":
        raise Skip(f"{component.name} must learn from clean data; pass some as `train`")
    params = component.split(values)[0]
    is_hashable = all(
        isinstance(value, str | int | float | Path | None) for value in params.values()
    )
    if not is_hashable or any(map(component.sets_up_with, offered)):
        return Method.of(component, params, _default_training(component), **offered).ready
    stamps = [stamp_of(str(file)) for file in named_files(params, Path.cwd())]
    return _kept_instance(component, repr(stamps), **params)


@lru_cache(maxsize=8, typed=True)
def _kept_instance(component: Component, _stamps: str, /, **params: Any) -> Any:
    """Kept while the files of its parameters are unchanged. A built-in's fit is also stored."""
    set_up = Method.of(component, params, items := _default_training(component)).set_up
    if items is None or not component.is_built_in:
        return set_up()
    from denoisebench.cache.fits import fits_folder, remembered

    code = (
        Fingerprinter(Path.cwd()).of(component, [check_params(component, params, Path.cwd())]).key
    )
    with component.code.scope:
        return remembered(
            fits_folder(), joint_key(code, params_key(params), *map(digest, items)), set_up
        )


def _default_training(component: Component) -> list[FloatArray] | None:
    if component.fit is None or isinstance(component.traits.train, str):
        return None
    from denoisebench.plan.held_out import default_training

    return default_training(component)
