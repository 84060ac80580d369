"""The checks of a denoiser, a noise or a metric on one kind of data."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.authoring.check_result import CheckResult, Fault, Remark, attempt
from denoisebench.authoring.families import ODD, TINY, noise_models
from denoisebench.authoring.harness import SIGMA, Harness, noisy

_OFFSET = 100.0
_UINT8_PERIOD = 256 / 255

_PAD = "Pad the input to a size that works and crop the result, or raise Skip"
_FLAT = "Guard each division by a variance or a range, which is 0 here"
_NOISELESS = "Guard each division by sigma, which may be 0"
_ANY_MODEL = "Use noise.sigma alone for a kind of noise that it does not know, or raise Skip"
_UNBOUNDED = "Noisy values are not clipped, so take any real number, or raise Skip"


def behaviour(data: str, harnesses: Sequence[Harness]) -> Iterator[CheckResult]:
    """Check robustness with the first harness, and usefulness with as many as it takes."""
    harness = harnesses[0]
    clean, layout, kind = harness.clean, harness.family.layout, harness.component.kind
    advice = (
        "Return one number, and leave the inputs as they are"
        if kind == "metric"
        else "Return finite numbers in the input's shape"
    )
    advice += "; for data it cannot take, narrow @component(accepts=...) or raise Skip"
    yield (first := attempt(data, "ordinary input", partial(harness, clean), advice))
    if first.status != "pass":
        return
    for size, shape in [("odd", ODD[layout]), *(("tiny", shape) for shape in TINY[layout])]:
        name, cropped = f"{size} size {'x'.join(map(str, shape))}", clean[tuple(map(slice, shape))]
        yield attempt(data, name, partial(harness, cropped), _PAD, may_refuse=size == "tiny")
    yield attempt(data, "constant input", partial(_constant, harness), _FLAT)
    yield attempt(data, "sigma of 0", partial(harness, clean, 0.0), _NOISELESS, may_refuse=True)
    yield attempt(data, "offset input", partial(_moved, harness, clean + _OFFSET), _UNBOUNDED)
    yield attempt(data, "negative input", partial(_moved, harness, clean - 2), _UNBOUNDED)
    if kind != "noise":
        yield attempt(data, "wrap-around", partial(_does_not_wrap, harness), _UNBOUNDED)
    yield attempt(data, "repeatable", partial(_repeatable, harness))
    if kind == "denoiser" and harness.method.takes_noise:
        for noise in noise_models(clean, SIGMA):
            yield attempt(data, f"{noise.kind} noise", partial(harness.told, noise), _ANY_MODEL)
    if kind == "denoiser":
        yield attempt(data, "beats the noisy input", partial(_beats_noisy, harnesses))
    elif kind == "noise":
        yield attempt(data, "noise level", partial(_noise_level, harness))
    else:
        yield attempt(data, "direction", partial(_direction, harness))


def _constant(harness: Harness) -> None:
    flat = np.full_like(harness.clean, 0.5)
    if harness.component.kind == "metric":
        harness.score(flat, flat)
    else:
        _stays_near(harness, flat, harness.transform(flat, SIGMA), "check how borders are padded")


def _moved(harness: Harness, clean: FloatArray) -> None:
    result = harness(clean)
    if harness.component.kind != "metric":
        slack = _distance(harness(harness.clean), harness.clean) + 3 * SIGMA
        _stays_near(harness, clean, result, "it may be clipping, or shrinking toward 0", slack)


def _does_not_wrap(harness: Harness) -> None:
    """Clipping takes a value just past one end of the range for that end; a cast, for the other."""

    def response(truth: float, level: float) -> FloatArray:
        clean, given = (np.full_like(harness.clean, each) for each in (truth, level))
        if harness.component.kind == "metric":
            return np.array(harness.score(noisy(clean, SIGMA / 10), noisy(given, SIGMA / 5)))
        return harness.transform(noisy(given, SIGMA / 5), SIGMA)

    for inside, outside in [(0.9, 1.1), (0.1, -0.1)]:
        wrapped = outside % _UINT8_PERIOD
        near, beyond, far = (response(inside, level) for level in (inside, outside, wrapped))
        if not _alike(beyond, near) and _distance(beyond, far) < _distance(beyond, near) / 10:
            raise Fault(
                f"it takes {outside} for {wrapped:.1f}, as a cast to uint8 or uint16 does. Values "
                "run past 0 and 1, so clip them before the cast: np.clip(y, 0, 1)"
            )


def _stays_near(
    harness: Harness, clean: FloatArray, result: FloatArray, hint: str, slack: float = SIGMA / 10
) -> None:
    component = harness.component
    # One that has a prior is right to pull unlikely data toward it.
    has_prior = (
        component.fit or harness.family.model is not None or component.asks_for("data_range")
    )
    error = _distance(result, clean)
    if component.kind == "denoiser" and not has_prior and error > slack:
        raise Remark(f"the estimate is off by {error:.3g} (root mean square); {hint}")


def _repeatable(harness: Harness) -> None:
    first = harness(harness.clean)
    harness(harness.clean[::-1], 2 * SIGMA)
    if not _alike(first, harness(harness.clean)):
        raise Fault(
            "the same input gave two results. Draw random numbers from the reserved argument "
            "`rng`, and keep nothing from one call to the next"
        )
    if harness.component.is_class and not _alike(first, replace(harness)(harness.clean)):
        raise Fault(
            "two instances gave two results. In `__init__` and `fit`, draw random numbers from "
            "the reserved argument `rng`; in a call, change nothing on `self`"
        )


def _beats_noisy(harnesses: Sequence[Harness]) -> None:
    ratios = []
    for harness in harnesses:
        # Beside an unbounded process the usual noise may be too faint for anything to remove.
        for sigma in (SIGMA,) if harness.family.data_range else (SIGMA, 10 * SIGMA):
            with suppress(Skip):
                clean = harness.clean
                error = _distance(harness(clean, sigma), clean)
                ratios.append((error / _distance(noisy(clean, sigma), clean)) ** 2)
                if ratios[-1] < 0.999:
                    return
    if min(ratios) < 1.001:
        raise Remark("it scores the same as doing nothing")
    raise Fault(
        f"its squared error is at best {min(ratios):.3g} times that of the noisy input. "
        "Return the estimate, not the noise; images run from 0 to 1, not to 255, and "
        "sigma is on that scale too; check the parameters' defaults"
    )


def _noise_level(harness: Harness) -> None:
    sample = harness.drawn(harness.clean)
    level, told = _distance(sample.noisy, harness.clean), sample.noise
    if told.origin == "declared" and not told.sigma / 3 <= level <= told.sigma * 3:
        raise Fault(
            f"it declares a sigma of {told.sigma:.3g}, but its root mean square is {level:.3g}. "
            "A NoiseModel is in the units of the data"
        )
    if not 0.7 * told.sigma <= level <= 1.4 * told.sigma:
        raise Remark(
            f"at sigma = {SIGMA} its root mean square is {level:.3g}, "
            "yet denoisers take sigma for the standard deviation"
        )


def _direction(harness: Harness) -> None:
    near, far = (harness.score(harness.clean, noisy(harness.clean, SIGMA * k)) for k in (0.1, 2))
    if near == far:
        raise Remark("a close estimate and a poor one score the same")
    if (better := "higher" if near > far else "lower") != harness.component.traits.better:
        raise Fault(
            f"a close estimate scores {near:.3g} and a poor one {far:.3g}. "
            f'Declare @component(better="{better}")'
        )


def _distance(a: FloatArray, b: FloatArray) -> float:
    return float(np.sqrt(np.mean((a - b) ** 2)))


def _alike(a: FloatArray, b: FloatArray) -> bool:
    """Equal but for the order in which threads add float32 numbers.

    A threshold can turn that into a visible step in a few samples, so arrays are held to a root
    mean square, which is what moves a score.
    """
    return _distance(a, b) <= SIGMA / 1000 if a.ndim else bool(np.isclose(a, b, rtol=1e-5))
