"""The estimates that each preset passes through, and what each is made from."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from scipy.ndimage import gaussian_filter

from denoisebench_plugins.denoisers.bm3d.stages import hard_stage, wiener_stage
from denoisebench_plugins.denoisers.qmap_vq.ridge import ridge_stage
from denoisebench_plugins.denoisers.qmap_vq.stage import Stage, apply_stage
from denoisebench_plugins.support.imaging.colour import Planes

Preset = Literal["best", "fast"]


class Fixed(NamedTuple):
    """An estimate that takes no training."""

    inputs: tuple[str, ...]
    function: Callable[..., Planes]


class Learned(NamedTuple):
    """The estimate of a `Stage`, whose inputs are its pilot, the noisy planes, and any others."""

    inputs: tuple[str, ...]
    step: int
    """The distance between its patches."""


Steps = dict[str, Fixed | Learned]


class Cascade(NamedTuple):
    """Named steps in order, and a stage for each that is learned. The last gives the result."""

    steps: Steps
    stages: dict[str, Stage]


def _blur(noisy: Planes) -> Planes:
    return gaussian_filter(noisy, (0, 1, 1), radius=2)


def _bm3d(noisy: Planes) -> Planes:
    basic = hard_stage(noisy, step=4, radius=28, thinning=4, threshold=2.8)
    return wiener_stage(noisy, basic, step=4, radius=24, thinning=3)


def _mean(first: Planes, second: Planes) -> Planes:
    return (first + second) / 2


def _ridge(
    noisy: Planes, estimate: Planes, *, share: float, pilot_share: float = 0, **options: Any
) -> Planes:
    """Put a `share` of the residual back, with the detail that was lost in it, and filter again."""
    residual = noisy - estimate
    return ridge_stage(estimate + share * residual, estimate + pilot_share * residual, **options)


_RIDGE = partial(_ridge, share=0.55, variance=0.45, shift=2, nearest=16, radius=28, thinning=3)
_STEPS: Steps = {
    "blurred": Fixed(("noisy",), _blur),
    "rough": Learned(("blurred", "noisy"), step=4),
    "fast": Learned(("rough", "noisy"), step=3),
    "bm3d": Fixed(("noisy",), _bm3d),
    "blend": Fixed(("fast", "bm3d"), _mean),
    "fused": Learned(("blend", "noisy", "bm3d"), step=2),
    "ridge": Fixed(("noisy", "fused"), _RIDGE),
    "best": Learned(("fused", "noisy", "ridge"), step=2),
}


def _bm3d_1(noisy: Planes) -> Planes:
    basic = hard_stage(noisy, step=3, radius=12, threshold=2.7)
    return wiener_stage(noisy, basic, step=4, radius=19)


_RIDGE_1 = partial(_ridge, pilot_share=0.1, radius=20)
_STEPS_1: Steps = {
    "blurred": Fixed(("noisy",), _blur),
    "rough": Learned(("blurred", "noisy"), step=3),
    "fast": Learned(("rough", "noisy"), step=3),
    "bm3d": Fixed(("noisy",), _bm3d_1),
    "blend": Fixed(("fast", "bm3d"), _mean),
    "fused": Learned(("blend", "noisy", "bm3d"), step=2),
    "ridge1": Fixed(("noisy", "fused"), partial(_RIDGE_1, share=0.5, variance=0.35)),
    "refined": Learned(("fused", "noisy", "ridge1"), step=2),
    "ridge2": Fixed(("noisy", "refined"), partial(_RIDGE_1, share=0.3, variance=0.2, shift=2)),
    "best": Learned(("refined", "noisy", "ridge2"), step=2),
}

FORMATS = {1: _STEPS_1, 2: _STEPS}
"""The steps of each version of the model file. A model fits its steps, so a change adds one."""
FORMAT = max(FORMATS)


def steps_to(preset: Preset, version: int = FORMAT) -> Steps:
    """A preset is the cascade up to the estimate of that name."""
    names = list(steps := FORMATS[version])
    return {name: steps[name] for name in names[: names.index(preset) + 1]}


def all_estimates(cascade: Cascade, noisy: Planes, **given: Planes) -> dict[str, Planes]:
    """Denoise planes whose noise has σ = 1. An estimate that is `given` replaces its step."""
    estimates = {"noisy": noisy, **given}
    for name, step in cascade.steps.items():
        if name in given:
            continue
        inputs = [estimates[key] for key in step.inputs]
        if isinstance(step, Fixed):
            estimates[name] = step.function(*inputs)
        else:
            estimates[name] = apply_stage(cascade.stages[name], inputs, step=step.step)
    return estimates


def run_cascade(cascade: Cascade, noisy: Planes, **given: Planes) -> Planes:
    """The last of `all_estimates`."""
    return all_estimates(cascade, noisy, **given)[list(cascade.steps)[-1]]
