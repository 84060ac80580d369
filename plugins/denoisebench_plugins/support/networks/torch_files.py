"""Reading PyTorch's files without unpickling code."""

import io
import json
import pickle
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path

import torch

from denoisebench import InputError

_PLAIN_TENSOR = re.compile(r"(weight|tensor)_\d+")
_PLAIN_PARTS = re.compile(
    r"archive_format|archive_version|byteorder|\.data/(version|serialization_id)|models/model\.json"
    rf"|data/(weights|constants)/(model_\w+_config\.json|{_PLAIN_TENSOR.pattern})"
)


def read_program(path: Path) -> torch.export.ExportedProgram:
    """A file of `torch.export.save`.

    `torch.export.load` unpickles the example inputs and any tensor that is marked for it, and loads
    compiled libraries. So it is given a copy that holds only the graph and the raw tensors.
    """
    parts = _parts_of(path)
    if "models/model.json" not in parts:
        raise InputError(
            f"{path} is not a program of torch.export.save. For a state dict, name its class as "
            "`architecture`. TorchScript and pickled modules run code as they load: export them"
        )
    for name in ("weights", "constants"):
        listed = json.loads(parts.get(f"data/{name}/model_{name}_config.json", "null"))
        if listed is None:
            raise InputError(f"{path} has pickled {name}; export it again with this PyTorch")
        for key, entry in listed["config"].items():
            if entry["use_pickle"] or not _PLAIN_TENSOR.fullmatch(entry["path_name"]):
                raise InputError(f"{key!r} in {path} is a pickled object, not a plain tensor")
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as archive:
        for name, content in (parts | {"data/sample_inputs/model.pt": b""}).items():
            archive.writestr(f"program/{name}", content)
    copy.seek(0)
    return torch.export.load(copy)


def _parts_of(path: Path) -> dict[str, bytes]:
    """The plain files of an archive, by their names below its one folder."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        names = {name.partition("/")[2]: name for name in archive.namelist()}
        return {n: archive.read(full) for n, full in names.items() if _PLAIN_PARTS.fullmatch(n)}


def read_state_dict(path: Path, key: str | None = None) -> dict[str, torch.Tensor]:
    """A state dict, which a checkpoint may hold under a key, beside other things."""
    if path.suffix.lower() == ".safetensors":
        from safetensors.torch import load_file

        return dict(load_file(path))
    try:
        stored = torch.load(path, map_location="cpu", weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise InputError(
            f"{path} is damaged, or holds objects that would run code as they load. Save the "
            "weights alone: torch.save(model.state_dict(), path)"
        ) from None
    if _is_state_dict(stored) and key is None:
        return dict(stored)
    inner = stored if isinstance(stored, Mapping) else {}
    keys = [name for name, value in inner.items() if _is_state_dict(value)]
    if key in keys or (key is None and len(keys) == 1):
        return dict(inner[key or keys[0]])
    if not keys:
        raise InputError(f"{path} holds no state dict" + (f" under {key!r}" if key else ""))
    raise InputError(f"set `key` to one of the state dicts in {path}: {', '.join(map(str, keys))}")


def _is_state_dict(value: object) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(map(torch.is_tensor, value.values()))
