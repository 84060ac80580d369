"""Train the whole cascade, each stage on the estimates of those before it."""

from collections.abc import Callable, Sequence

import numpy as np

from denoisebench import FloatArray, InputError
from denoisebench_plugins.denoisers.qmap_vq.cascade import Learned, Preset, steps_to, take_step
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
    """Learn the stages of `preset` from clean images, which by default run from 0 to 1."""
    low, high = data_range or (0, 1)
    rng = np.random.default_rng(seed)
    clean = _crops(images, rng)
    clean /= (high - low) * np.exp(rng.uniform(*_LOG_SIGMAS, (len(clean), 1, 1)))
    estimates = {"noisy": clean + rng.standard_normal(clean.shape, np.float32)}
    model, stages, pending = {}, {}, steps_to(preset)
    for name in list(pending):
        step = pending.pop(name)
        inputs = [estimates[key] for key in step.inputs]
        if isinstance(step, Learned):
            model[name] = pack(*learn_stage(inputs, clean, rng))
            stages[name] = model[name].unpack()
        crops = zip(*(planes[:, np.newaxis] for planes in inputs), strict=True)
        estimates[name] = np.concatenate([take_step(name, stages, *crop) for crop in crops])
        report(f"{name}: MSE/σ² is {np.mean((estimates[name] - clean) ** 2):.4f}")
        needed = {key for later in pending.values() for key in later.inputs}
        estimates = {key: planes for key, planes in estimates.items() if key in needed}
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
