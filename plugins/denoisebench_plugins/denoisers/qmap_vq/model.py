"""The model file: a compressed NumPy archive of plain arrays. See docs/qmap-vq.md."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from denoisebench import InputError
from denoisebench_plugins.denoisers.qmap_vq.cascade import (
    FORMAT,
    FORMATS,
    Cascade,
    Learned,
    Preset,
    steps_to,
)
from denoisebench_plugins.denoisers.qmap_vq.cells import FEATURES, Floats
from denoisebench_plugins.denoisers.qmap_vq.patches import AREA
from denoisebench_plugins.denoisers.qmap_vq.stage import WINDOW, Stage, Tree
from denoisebench_plugins.support.imaging.simd import aligned_zeros

SHIPPED = Path(__file__).with_name("model.npz")

_MAX_BYTES = 100_000_000
"""Uncompressed; several times what the deepest trees take."""
_RESOLUTION = 0.001
"""In units of σ, the change in a typical estimate when one weight moves by one level."""


class Packed(NamedTuple):
    """A stage as it is stored."""

    normals: NDArray[np.float16]
    thresholds: Floats
    levels: NDArray[np.int8]
    scales: NDArray[np.float16]

    def unpack(self) -> Stage:
        normals, filters = aligned_zeros(*self.normals.shape), aligned_zeros(*self.levels.shape)
        normals[:] = self.normals
        np.multiply(self.levels, self.scales[..., np.newaxis], out=filters, dtype=np.float32)
        filters /= WINDOW.ravel()
        return Stage(Tree(normals, self.thresholds.astype(np.float32)), filters)


def pack(stage: Stage, spreads: Floats) -> Packed:
    """Round each weight as coarsely as the spread of its input and its output's window allow."""
    weights = stage.filters * WINDOW.ravel()
    scales = np.maximum(_RESOLUTION / np.maximum(spreads, 0.05), np.abs(weights).max(axis=2) / 126)
    scales = scales.astype(np.float16)
    levels = np.rint(weights / scales[..., np.newaxis]).astype(np.int8)
    return Packed(stage.tree.normals.astype(np.float16), stage.tree.thresholds, levels, scales)


def save_model(model: Mapping[str, Packed], file: BinaryIO) -> None:
    """Write the stages of a model, by name."""
    arrays: dict[str, Any] = {
        f"{name}.{field}": array
        for name, stage in model.items()
        for field, array in stage._asdict().items()
    }
    np.savez_compressed(file, format=FORMAT, **arrays)


def load_cascade(path: Path, preset: Preset) -> Cascade:
    """Read the stages that `preset` needs, to run in the steps that they were trained in."""
    try:
        with path.open("rb") as file, ZipFile(file) as listing, NpzFile(file) as archive:
            if sum(member.file_size for member in listing.infolist()) > _MAX_BYTES:
                raise ValueError(f"it unpacks to more than {_MAX_BYTES:,} bytes")
            if (version := np.asarray(archive["format"]).tolist()) not in list(FORMATS):
                raise ValueError(f"its format is {version}, not one of 1 to {FORMAT}")
            steps = steps_to(preset, version)
            stages = {
                name: _read_stage(archive, name, len(step.inputs) * AREA)
                for name, step in steps.items()
                if isinstance(step, Learned)
            }
            return Cascade(steps, stages)
    except (OSError, ValueError, KeyError, EOFError, MemoryError, BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read {path} as a qmap-vq model: {error}") from None


def _read_stage(archive: Mapping[str, NDArray[Any]], name: str, size: int) -> Stage:
    """The kernels check no bounds, so every shape is checked here."""
    packed = Packed(*(archive[f"{name}.{field}"] for field in Packed._fields))
    cells = packed.thresholds.size + 1
    shapes = [(cells - 1, FEATURES), (cells - 1,), (cells, size, AREA), (cells, size)]
    if cells.bit_count() != 1 or [array.shape for array in packed] != shapes:
        raise ValueError(f"the arrays of stage {name!r} have the wrong shapes")
    if not all(array.dtype.kind in "if" and np.isfinite(array).all() for array in packed):
        raise ValueError(f"stage {name!r} holds something other than finite numbers")
    return packed.unpack()
