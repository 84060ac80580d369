"""A model in the ONNX format, run by ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numba
import numpy as np
import onnxruntime
from numpy.typing import NDArray

from denoisebench import InputError, Unavailable
from denoisebench_plugins.support.networks.backend import Model

_PROVIDERS = {
    "cpu": "CPUExecutionProvider",
    "cuda": "CUDAExecutionProvider",
    "mps": "CoreMLExecutionProvider",
}
_TYPES = {"tensor(float16)": np.float16, "tensor(float)": np.float32, "tensor(double)": np.float64}


def load_onnx(path: Path, device: str) -> Model:
    """Open a model on a device such as `cpu` or `cuda:1`."""
    kind, _, index = device.partition(":")
    lacking = Unavailable(f"this build of ONNX Runtime cannot use the device {device}")
    if (provider := _PROVIDERS[kind]) not in onnxruntime.get_available_providers():
        raise lacking
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = numba.config.NUMBA_NUM_THREADS
    providers = [(provider, {"device_id": index} if index else {})]
    try:
        session = onnxruntime.InferenceSession(path, options, providers)
    except Exception as error:  # Its exceptions have no base class of their own.
        raise InputError(f"cannot load {path}: {error}") from None
    # It would otherwise move to the CPU unasked, whose times would pass for the device's.
    if provider not in session.get_providers():
        raise lacking
    session.disable_fallback()
    inputs, output = session.get_inputs(), session.get_outputs()[0].name
    if odd := [each for each in inputs if each.type not in _TYPES]:
        raise InputError(f"the input {odd[0].name!r} of {path} is a {odd[0].type}, not of floats")

    def run(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
        pairs = zip(inputs, arrays, strict=True)
        feed = {each.name: array.astype(_TYPES[each.type], order="C") for each, array in pairs}
        return np.asarray(session.run([output], feed)[0])

    shapes = [tuple(n if isinstance(n, int) and n > 0 else None for n in x.shape) for x in inputs]
    return Model(run, shapes)
