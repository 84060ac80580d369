"""The kernels of correlated noise: named, listed in a suite, or read from a file."""

from math import ceil
from pathlib import Path
from typing import Literal, TypeAlias, get_args

import numpy as np

from denoisebench import FloatArray, InputError, Skip
from denoisebench_plugins.support.formats.tables import read_matrix

KernelName: TypeAlias = Literal[
    "gaussian", "low-pass", "high-pass", "pink", "horizontal", "vertical"
]

_NAMES = get_args(KernelName)
_MAX_SIDE = {1: 65_537, 2: 513}  # by the number of axes
_MAX_BYTES = 16_000_000


def plausible(kernel: object) -> object:
    """Refuse a misspelt name or a bad list when the suite is read, and not case by case."""
    if isinstance(kernel, Path) and not kernel.suffix:
        raise InputError(f"choose from {', '.join(_NAMES)}, or name a file with its extension")
    if isinstance(kernel, list):
        _checked(kernel)
    return kernel


def unit_kernel(kernel: object, width: float | None, axes: int) -> FloatArray:
    """The kernel for data with this many axes, scaled so that its squares sum to 1."""
    if isinstance(kernel, str) and kernel in _NAMES:
        taps = _named(kernel, width, axes)
    elif width is not None:
        raise InputError("width: only a named kernel takes a width")
    else:
        taps = _checked(_read(Path(kernel)) if isinstance(kernel, str | Path) else kernel)
    if axes == 1 and np.squeeze(taps).ndim > 1:
        raise Skip("a kernel with several rows and columns needs an image")
    taps = taps.ravel() if axes == 1 else np.atleast_2d(taps)
    if max(taps.shape) > _MAX_SIDE[axes]:
        raise InputError(
            f"kernel: a side may have at most {_MAX_SIDE[axes]:,} values, not {max(taps.shape):,}"
        )
    taps = taps / np.abs(taps).max()  # or the squares might overflow
    return np.asarray(taps / np.linalg.norm(taps))


def _named(name: str, width: float | None, axes: int) -> FloatArray:
    if name == "pink":
        return _pink(ceil(width or 16), axes)
    if name in ("horizontal", "vertical"):
        if name == "vertical" and axes == 1:
            raise Skip("vertical streaks need an image")
        width = width or 16
        triangle = 1 - _distances(ceil(width) - 1, 1) / width
        return triangle if name == "horizontal" else triangle[:, None]
    width = width or 1
    distances = _distances(ceil(4 * width), axes)
    blur = np.exp(-0.5 * (distances / width) ** 2)
    return np.asarray((distances == 0) - blur / blur.sum() if name == "high-pass" else blur)


def _pink(reach: int, axes: int) -> FloatArray:
    """Power falls as 1/f, from the lowest frequency that a kernel of this reach can shape."""
    gain = np.maximum(_distances(reach, axes), 1) ** -0.5
    return np.fft.fftshift(np.fft.ifftn(np.fft.ifftshift(gain)).real)


def _distances(reach: int, axes: int) -> FloatArray:
    """How far each tap lies from the middle one."""
    return np.asarray(np.linalg.norm(np.indices([2 * reach + 1] * axes) - reach, axis=0))


def _read(path: Path) -> object:
    if not path.is_file():
        raise InputError(f"kernel: {path} is not a file, nor one of {', '.join(_NAMES)}")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"kernel: {path} is larger than {_MAX_BYTES // 10**6} MB")
    try:
        if path.suffix.lower() == ".npy":
            # Mapped, so that a header cannot claim more memory than the file has bytes.
            return np.array(np.load(path, mmap_mode="r"))
        return read_matrix(path)
    except (OSError, EOFError, ValueError) as error:
        cause = str(error).partition("; ")[0]  # The rest is advice on options of `files`.
        raise InputError(f"kernel: cannot read numbers from {path}: {cause}") from error


def _checked(values: object) -> FloatArray:
    try:
        taps = np.asarray(values)
    except ValueError:
        raise InputError("kernel: its rows must be equally long") from None
    if taps.dtype.kind not in "biuf" or taps.ndim > 2:
        raise InputError("kernel: expected a list of real numbers, or a list of such rows")
    if not (np.isfinite(taps).all() and taps.any()):
        raise InputError("kernel: its values must be finite, and not all zero")
    return taps.astype(np.float64)
