"""A plugin-based framework for benchmarking denoisers.

Each public name is imported on first use, so that `import denoisebench` costs next to nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from denoisebench.api.arrays import FloatArray as FloatArray
    from denoisebench.api.arrays import digest as digest
    from denoisebench.api.data import Dataset as Dataset
    from denoisebench.api.data import Exhibit as Exhibit
    from denoisebench.api.data import Pair as Pair
    from denoisebench.api.data import Synthetic as Synthetic
    from denoisebench.api.environment import cache_folder as cache_folder
    from denoisebench.api.environment import is_offline as is_offline
    from denoisebench.api.errors import InputError as InputError
    from denoisebench.api.errors import Skip as Skip
    from denoisebench.api.errors import Unavailable as Unavailable
    from denoisebench.api.traits import Range as Range
    from denoisebench.api.traits import component as component
    from denoisebench.authoring.conformance import check as check
    from denoisebench.components.hooks import hookimpl as hookimpl
    from denoisebench.components.kernels import kernel as kernel
    from denoisebench.direct import denoise as denoise
    from denoisebench.noise.estimate import estimate_noise as estimate_noise
    from denoisebench.noise.estimate import estimate_sigma as estimate_sigma
    from denoisebench.noise.model import NoiseModel as NoiseModel
    from denoisebench.noise.stabilise import stabilised as stabilised
    from denoisebench.plan.inputs import noisy_inputs as noisy_inputs
    from denoisebench.results.run import Run as Run
    from denoisebench.runner import run as run

_HOMES = {
    "Dataset": "api.data",
    "Exhibit": "api.data",
    "FloatArray": "api.arrays",
    "InputError": "api.errors",
    "NoiseModel": "noise.model",
    "Pair": "api.data",
    "Range": "api.traits",
    "Run": "results.run",
    "Skip": "api.errors",
    "Synthetic": "api.data",
    "Unavailable": "api.errors",
    "cache_folder": "api.environment",
    "check": "authoring.conformance",
    "component": "api.traits",
    "denoise": "direct",
    "digest": "api.arrays",
    "estimate_noise": "noise.estimate",
    "estimate_sigma": "noise.estimate",
    "hookimpl": "components.hooks",
    "is_offline": "api.environment",
    "kernel": "components.kernels",
    "noisy_inputs": "plan.inputs",
    "run": "runner",
    "stabilised": "noise.stabilise",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
