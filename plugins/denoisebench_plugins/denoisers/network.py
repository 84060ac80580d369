"""The user's own network, with no code around it."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, FiniteFloat, NonNegativeInt, PositiveInt

from denoisebench import FloatArray, InputError, Skip, component
from denoisebench_plugins.support.networks.backend import Model, require_packages
from denoisebench_plugins.support.networks.inputs import Inputs, SigmaInput
from denoisebench_plugins.support.networks.tiling import Padding, Tiling


def _prepare(
    weights: Path,
    architecture: object,
    arguments: object,
    key: object,
    value_range: tuple[float, float],
) -> None:
    if not weights.is_file():
        raise InputError(f"there is no file {weights}")
    if value_range[0] >= value_range[1]:
        raise InputError(f"value_range: expected [low, high], not {list(value_range)}")
    if architecture is None and (arguments or key):
        raise InputError("`arguments` and `key` need `architecture`, the class of the state dict")
    if weights.suffix.lower() != ".onnx":
        require_packages(weights.name, "torch", "torch")
    elif architecture is not None:
        raise InputError("an ONNX file holds its own architecture, so leave `architecture` out")
    else:
        require_packages(weights.name, "onnx", "onnxruntime")


@component(prepare=_prepare, isolated=True)
class Network:
    """Your own network: ONNX, an exported PyTorch program, or a class with a state dict.

    It is given a batch of one signal or image, whose channels come first.

    Args:
        weights: An `.onnx` file, a file of `torch.export.save`, or the state dict for
            `architecture`.
        architecture: `file.py:name` or `package:name` of a class or function that makes the model.
        arguments: What `architecture` is called with.
        key: Where a checkpoint keeps the state dict, if it has several.
        device: `cpu`, `cuda`, `cuda:N` or `mps`.
        accepts: The data that it is for, if not all. It is skipped on the rest.
        channels: Whether the axis of the channels comes `first` or `last`.
        colours: Their order.
        value_range: The values that the network takes for 0 and 1, such as `[0, 255]` or
            `[-1, 1]`. σ is scaled with them.
        sigma_input: How it takes σ: not at all, as a second input that is a `scalar` or a `map` of
            the image's size, or as one more `channel`.
        output: What it returns: the `estimate`, the `noise` to subtract, or a `correction` to add.
        multiple: Each side is padded at its end, to a multiple of this.
        padding: How that is filled; `constant` is with zeros.
        tile: The longest side that it is given. By default, the whole image, or the size that the
            model declares.
        overlap: The context on each side of a tile, whose output is dropped. By default, an eighth
            of the tile.
    """

    def __init__(
        self,
        *,
        weights: Path,
        architecture: Callable[..., Any] | None = None,
        arguments: dict[str, Any] | None = None,
        key: str | None = None,
        device: Annotated[str, Field(pattern=r"^(cpu|mps|cuda(:\d+)?)$")] = "cpu",
        value_range: tuple[FiniteFloat, FiniteFloat] = (0.0, 1.0),
    ) -> None:
        _prepare(weights, architecture, arguments, key, value_range)
        self._model: Model
        self._low, self._width = value_range[0], value_range[1] - value_range[0]
        if weights.suffix.lower() == ".onnx":
            from denoisebench_plugins.support.networks.onnx_model import load_onnx

            self._model = load_onnx(weights, device)
            return
        from denoisebench_plugins.support.networks.torch_model import load_module, load_program

        if architecture is None:
            self._model = load_program(weights, device)
        else:
            self._model = load_module(architecture, arguments or {}, weights, key, device)

    def __call__(
        self,
        y: FloatArray,
        sigma: float,
        *,
        accepts: Literal["signal", "gray", "colour"] | None = None,
        channels: Literal["first", "last"] = "first",
        colours: Literal["rgb", "bgr"] = "rgb",
        sigma_input: SigmaInput = "none",
        output: Literal["estimate", "noise", "correction"] = "estimate",
        multiple: Annotated[int, Field(ge=1, le=4096)] = 1,
        padding: Padding = "reflect",
        tile: PositiveInt | None = None,
        overlap: NonNegativeInt | None = None,
    ) -> FloatArray:
        if accepts not in (None, layout := ("signal", "gray", "colour")[y.ndim - 1]):
            raise Skip(f"the network is for {accepts} data, and this is {layout}")
        order = slice(None, None, -1 if colours == "bgr" else 1)
        values = (y if y.ndim == 3 else y[..., np.newaxis])[..., order]
        inputs = Inputs(self._model.inputs, channels, sigma_input)

        def denoise(part: FloatArray) -> FloatArray:
            scaled = self._low + self._width * part
            returned = self._model.run(inputs.of(scaled, self._width * sigma))
            result = inputs.read_output(returned, part.shape)
            if output != "estimate":
                result = scaled - result if output == "noise" else scaled + result
            return (result - self._low) / self._width

        tiling = Tiling(inputs.fixed_sides(values.shape), tile, overlap, multiple, padding)
        return tiling.apply(denoise, values)[..., order].reshape(y.shape)
