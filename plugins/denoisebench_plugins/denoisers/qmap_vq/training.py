"""Train the whole cascade, each stage on the estimates of those before it."""

from collections.abc import Callable, Sequence

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.denoisers.qmap_vq.cascade import (
    Cascade,
    Learned,
    Preset,
    all_estimates,
    steps_to,
)
from denoisebench_plugins.denoisers.qmap_vq.learning import learn_stage
from denoisebench_plugins.denoisers.qmap_vq.model import Packed, pack
from denoisebench_plugins.support.imaging.colour import Planes

MIN_SIDE = 64
MAX_PIXELS = 40_000_000
"""The most noisy pixels to learn from, which bounds the time and the memory."""

_DRAWS = 8
"""How many noisy versions of each clean pixel are worth learning from."""
_CROP = 180
_LOG_SIGMAS = np.log(4 / 255), np.log(90 / 255)


def train_model(
    images: Sequence[FloatArray],
    *,
    data_range: tuple[float, float] | None = None,
    preset: Preset = "best",
    seed: int = 0,
    report: Callable[[str], None] = lambda _: None,
) -> dict[str, Packed]:
    """Learn the stages of `preset` from clean images, which by default run from 0 to 1.

    Each stage gets fresh noise. On the noise that the earlier ones were fitted to, their estimates
    are better than they will be in use.
    """
    low, high = data_range or (0, 1)
    rng = np.random.default_rng(seed)
    model, earlier = {}, Cascade({}, {})
    for name, step in steps_to(preset).items():
        if isinstance(step, Learned):
            clean = _crops(images, rng)
            clean /= (high - low) * np.exp(rng.uniform(*_LOG_SIGMAS, (len(clean), 1, 1)))
            inputs = np.empty((len(step.inputs), *clean.shape), np.float32)
            for index, crop in enumerate(clean[:, np.newaxis]):
                noisy = crop + rng.standard_normal(crop.shape, np.float32)
                estimates = all_estimates(earlier, noisy)
                inputs[:, index] = [estimates[key][0] for key in step.inputs]
            report(f"{name}: its pilot's MSE/σ² is {np.mean((inputs[0] - clean) ** 2):.4f}")
            model[name] = pack(*learn_stage(list(inputs), clean, rng))
            earlier.stages[name] = model[name].unpack()
        earlier.steps[name] = step
    return model


def _crops(images: Sequence[FloatArray], rng: np.random.Generator) -> Planes:
    """Gray squares of one size, centred on zero, from each image in proportion to its area."""
    if not images:
        raise InputError("qmap-vq needs at least one image to learn from")
    for image in images:
        if image.ndim < 2 or min(image.shape[:2]) < MIN_SIDE:
            raise InputError(
                f"qmap-vq learns from images of at least {MIN_SIDE}×{MIN_SIDE} pixels, "
                f"not from an item of shape {image.shape}"
            )
    side = min(_CROP, *(min(image.shape[:2]) for image in images))
    ends = np.cumsum([image.shape[0] * image.shape[1] for image in images])
    count = min(_DRAWS * ends[-1], MAX_PIXELS) // side**2
    crops = np.empty((count, side, side), np.float32)
    owners = np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)
    for crop, owner in zip(crops, owners, strict=True):
        top, left = (rng.integers(size - side + 1) for size in images[owner].shape[:2])
        window = np.atleast_3d(images[owner][top : top + side, left : left + side]).mean(axis=2)
        crop[:] = window - window.mean()
    return crops
