"""The estimates that each preset passes through, and what each is made from."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, NamedTuple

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


def _blur(noisy: Planes) -> Planes:
    return gaussian_filter(noisy, (0, 1, 1), radius=2)


def _bm3d(noisy: Planes) -> Planes:
    basic = hard_stage(noisy, step=3, radius=12, count=16, threshold=2.7)
    return wiener_stage(noisy, basic, step=4, radius=19, count=32)


def _mean(first: Planes, second: Planes) -> Planes:
    return (first + second) / 2


def _ridge(noisy: Planes, estimate: Planes, *, share: float, variance: float, shift: int) -> Planes:
    """Put a `share` of the residual back, with the detail that was lost in it, and filter again."""
    residual = noisy - estimate
    pilot = estimate + 0.1 * residual
    return ridge_stage(estimate + share * residual, pilot, variance=variance, shift=shift)


# A model fits these steps exactly: a change needs a new `model.FORMAT`, beside this one.
STEPS: Mapping[str, Fixed | Learned] = {
    "blurred": Fixed(("noisy",), _blur),
    "rough": Learned(("blurred", "noisy"), step=3),
    "fast": Learned(("rough", "noisy"), step=3),
    "bm3d": Fixed(("noisy",), _bm3d),
    "blend": Fixed(("fast", "bm3d"), _mean),
    "fused": Learned(("blend", "noisy", "bm3d"), step=2),
    "ridge1": Fixed(("noisy", "fused"), partial(_ridge, share=0.5, variance=0.35, shift=0)),
    "refined": Learned(("fused", "noisy", "ridge1"), step=2),
    "ridge2": Fixed(("noisy", "refined"), partial(_ridge, share=0.3, variance=0.2, shift=2)),
    "best": Learned(("refined", "noisy", "ridge2"), step=2),
}


def steps_to(preset: Preset) -> dict[str, Fixed | Learned]:
    """A preset is the cascade up to the estimate of that name."""
    names = list(STEPS)
    return {name: STEPS[name] for name in names[: names.index(preset) + 1]}


def take_step(name: str, stages: Mapping[str, Stage], *inputs: Planes) -> Planes:
    """Run one named step of the cascade on the estimates that it takes."""
    step = STEPS[name]
    if isinstance(step, Fixed):
        return step.function(*inputs)
    return apply_stage(stages[name], inputs, step=step.step)


def run_cascade(
    noisy: Planes, *, stages: Mapping[str, Stage], preset: Preset, **given: Planes
) -> Planes:
    """Denoise planes whose noise has σ = 1. An estimate that is `given` replaces its step."""
    estimates = {"noisy": noisy, **given}
    for name, step in steps_to(preset).items():
        if name not in given:
            estimates[name] = take_step(name, stages, *(estimates[key] for key in step.inputs))
    return estimates[preset]
