"""Calling one denoiser on one array, in this process."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from denoisebench.api.arrays import FloatArray, as_estimate, as_item
from denoisebench.api.errors import InputError, Skip
from denoisebench.components.bound import Bound, require_accepted, set_up
from denoisebench.components.component import Component, Reference, Target, load
from denoisebench.components.fingerprint import Fingerprinter, key_of, stamp_of
from denoisebench.components.params import Checked, check_params
from denoisebench.components.registry import Kind, Registry
from denoisebench.noise.estimate import estimate_sigma
from denoisebench.store.fits import remembered

if TYPE_CHECKING:
    from denoisebench.plan.held_out import Training

_RNG = partial(np.random.default_rng, 0)


def denoise(
    denoiser: Target,
    y: ArrayLike,
    sigma: float | None = None,
    *,
    model: object = None,
    train: Sequence[ArrayLike] | None = None,
    data_range: tuple[float, float] | None = None,
    **params: Any,
) -> FloatArray:
    """Denoise a signal or an image, and give a new float64 array of the same shape.

    Args:
        denoiser: A registered name, an import path, `file.py:name`, or a callable.
        y: An array of shape (n,), (h, w) or (h, w, 3). Images lie on a 0 to 1 scale.
        sigma: The noise's standard deviation, in the units of `y`; by default, estimated.
        model: The source's probability model, for a Bayesian denoiser.
        train: Clean items, for a denoiser that learns.
        data_range: The least and greatest possible value of a signal.
        **params: The denoiser's parameters.

    Raises:
        InputError: The name, a parameter or the array is bad.
        Skip: The denoiser does not apply to this data.
    """
    noisy = as_item(y).copy()
    if sigma is not None and not 0 <= sigma < np.inf:
        raise InputError(f"sigma must be finite and not negative, not {sigma}")
    sigma = estimate_sigma(noisy) if sigma is None else float(sigma)
    component = find("denoiser", denoiser)
    require_accepted(component, noisy.shape)
    for_setup, for_call = component.split(check_params(component, params, Path.cwd()).or_raise())
    offered = {
        "model": model,
        "data_range": data_range or ((0.0, 1.0) if noisy.ndim > 1 else None),
        "rng": _RNG,
    }
    if train is not None:
        if component.fit is None:
            raise InputError(f"{component.name} has no `fit` method, so nothing to train")
        ready = set_up(component, for_setup, offered, [as_item(item) for item in train])
    elif component.is_class:
        ready = _default_instance(component, for_setup, offered)
    else:
        ready = component.code.value
    return as_estimate(Bound(component, ready, for_call)(noisy, sigma, **offered), noisy.shape)


def find(kind: Kind, use: Target) -> Component:
    """Load a component. A file is read afresh each time, since it may have been edited."""
    if isinstance(use, str) and ":" not in use:
        return _registered(kind, use)
    return load(Reference.to(kind, use, Registry()), Path.cwd())


@cache
def _registered(kind: Kind, name: str) -> Component:
    return load(Reference.to(kind, name, Registry()), Path.cwd())


def _default_instance(
    component: Component, params: dict[str, Any], offered: dict[str, Any]
) -> Callable[..., Any]:
    """Set a class up as a suite would with no `train`."""
    if component.fit and component.traits.train == "source":
        raise Skip(f"{component.name} must learn from clean data; pass some as `train`")
    is_plain = all(isinstance(value, str | int | float | Path | None) for value in params.values())
    if not is_plain or component.sets_up_with("model") or component.sets_up_with("data_range"):
        training = _default_training(component)
        return set_up(component, params, offered, training.items if training else None)
    files = Fingerprinter(Path.cwd()).named_files(params)
    return _kept_instance(component, repr([stamp_of(str(file)) for file in files]), **params)


@lru_cache(maxsize=8, typed=True)
def _kept_instance(component: Component, _stamps: str, /, **params: Any) -> Callable[..., Any]:
    """Kept in memory while the files of its parameters are unchanged, and on disk if it learns."""
    training = _default_training(component)
    make = partial(set_up, component, params, {"rng": _RNG}, training.items if training else None)
    if training is None:
        return make()
    code = Fingerprinter(Path.cwd()).of(component, params, Checked(params)).key
    with component.code.scope:
        return remembered(key_of(code, training.key), make, lambda: True) if code else make()


def _default_training(component: Component) -> "Training | None":
    if component.fit is None or isinstance(component.traits.train, str):
        return None
    from denoisebench.plan.held_out import default_training

    return default_training(component)
