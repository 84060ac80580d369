"""From values whose last axis is the channels to a network's inputs, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError, Skip
from denoisebench_plugins.support.networks.backend import Shape

SigmaInput: TypeAlias = Literal["none", "scalar", "map", "channel"]


@dataclass(frozen=True)
class Inputs:
    """How a network takes its data and σ; `network` documents the choices."""

    declared: Sequence[Shape] | None
    channels: Literal["first", "last"]
    sigma_input: SigmaInput

    def __post_init__(self) -> None:
        count = 2 if self.sigma_input in ("scalar", "map") else 1
        if self.declared is not None and len(self.declared) != count:
            raise InputError(
                f"with `sigma_input: {self.sigma_input}` a network gets {count} of its inputs, and "
                f"this one has {len(self.declared)}. `scalar` and `map` give σ as a second input"
            )

    def fixed_sides(self, shape: tuple[int, ...]) -> Shape:
        """The length that the network insists on, if any, along each axis of such values."""
        if not self.declared or not (wanted := self.declared[0]):
            return (None,) * (len(shape) - 1)
        given = shape[-1] + 1 if self.sigma_input == "channel" else shape[-1]
        taken = wanted[1:2] if self.channels == "first" else wanted[-1:]
        if len(wanted) != len(shape) + 1 or taken[0] not in (None, given):
            text = "×".join(str(length or "any") for length in wanted)
            sides = ["length"] if len(shape) == 2 else ["height", "width"]
            axes = [given, *sides] if self.channels == "first" else [*sides, given]
            raise Skip(
                f"the network takes {text}, and would be given 1×{'×'.join(map(str, axes))}; "
                "see `channels` and `sigma_input`"
            )
        return wanted[2:] if self.channels == "first" else wanted[1:-1]

    def of(self, values: FloatArray, sigma: float) -> list[FloatArray]:
        """A batch of one for each of the network's inputs."""
        plane = np.full((*values.shape[:-1], 1), sigma)
        match self.sigma_input:
            case "channel":
                return [self._batch(np.concatenate([values, plane], axis=-1))]
            case "map":
                return [self._batch(values), self._batch(plane)]
            case "scalar":
                axes = len(self.declared[1]) if self.declared else values.ndim + 1
                return [self._batch(values), np.full((1,) * axes, sigma)]
        return [self._batch(values)]

    def read_output(self, batch: NDArray[Any], shape: tuple[int, ...]) -> FloatArray:
        """The values in what the network returned, which must have this shape."""
        if batch.shape != (expected := self._batch(np.broadcast_to(0.0, shape)).shape):
            raise InputError(
                f"the network returned the shape {batch.shape}, not {expected}. If it halves the "
                "size on the way, set `multiple`"
            )
        values = np.moveaxis(batch[0], 0, -1) if self.channels == "first" else batch[0]
        return np.asarray(values, dtype=np.float64)

    def _batch(self, values: FloatArray) -> FloatArray:
        return (np.moveaxis(values, -1, 0) if self.channels == "first" else values)[np.newaxis]
