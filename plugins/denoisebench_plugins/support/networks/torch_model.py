"""A PyTorch model: an exported program, or a class with a state dict."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from denoisebench import InputError, Unavailable
from denoisebench_plugins.support.networks.backend import Model
from denoisebench_plugins.support.networks.torch_files import read_program, read_state_dict

_WRAPPERS = re.compile(r"^(module\.|_orig_mod\.)+")
"""What `DataParallel` and `torch.compile` put before the name of each weight."""


def load_program(path: Path, device: str) -> Model:
    """A file of `torch.export.save`, on a device such as `cpu` or `cuda:1`."""
    from torch.export.passes import move_to_device_pass

    _require(device)
    program = move_to_device_pass(read_program(path), device)
    if any(map(_is_training, program.graph.nodes)):
        raise InputError(f"{path} was exported in training mode; call model.eval() first")
    names = program.graph_signature.user_inputs
    examples = [node.meta["val"] for node in program.graph.nodes if node.name in names]
    if len(examples) < len(names) or not all(map(torch.is_tensor, examples)):
        raise InputError(f"{path} has an input that is no tensor; export it with σ as a tensor")
    shapes = [tuple(n if isinstance(n, int) else None for n in each.shape) for each in examples]
    return Model(partial(_run, program.module(), device, examples[0].dtype), shapes)


def load_module(
    build: Callable[..., Any],
    arguments: Mapping[str, Any],
    path: Path,
    key: str | None,
    device: str,
) -> Model:
    """`build(**arguments)` in evaluation mode, with every weight taken from a file."""
    _require(device)
    module = build(**arguments)
    if not isinstance(module, torch.nn.Module):
        raise InputError(f"`architecture` gave a {type(module).__name__}, not a torch.nn.Module")
    state = read_state_dict(path, key)
    if state.keys() != module.state_dict().keys():
        state = {_WRAPPERS.sub("", name): tensor for name, tensor in state.items()}
    try:
        module.load_state_dict(state)
    except RuntimeError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"{path} does not fit; check `arguments`. {reason:.400}") from None
    module.to(device, torch.float32).eval()
    return Model(partial(_run, module, device, torch.float32), None)


def _run(
    module: torch.nn.Module, device: str, dtype: torch.dtype, arrays: Sequence[NDArray[Any]]
) -> NDArray[Any]:
    with torch.inference_mode():
        output = module(*(torch.tensor(a, dtype=dtype).contiguous().to(device) for a in arrays))
    first = output[0] if isinstance(output, tuple | list) else output
    if not isinstance(first, torch.Tensor):
        raise InputError(f"the network returned a {type(first).__name__}, not a tensor")
    return np.asarray(first.cpu().double())


def _is_training(node: torch.fx.Node) -> bool:
    """Batch normalisation and dropout keep the mode in which they were exported."""
    schema = getattr(node.target, "_schema", None)
    names = [each.name for each in schema.arguments] if schema else []
    given = dict(zip(names, node.args, strict=False))
    drops_out = given.get("train") is True and bool(given.get("p"))
    return drops_out or given.get("training") is True


def _require(device: str) -> None:
    kind, _, index = device.partition(":")
    if int(index or 0) >= getattr(torch, kind).device_count():
        raise Unavailable(f"PyTorch finds no device {device}")
