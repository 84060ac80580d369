"""The quantiser of 4×4 patches, and the frequencies of its codes in clean images."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from denoisebench import FloatArray, InputError

Cells: TypeAlias = Literal["zero-centred", "equal-mass"]

_OUTSIDE_ZERO = 0.7
"""The share of coefficients beyond the cell around zero. Each further pair of cells halves it."""

_HAAR = np.array([[1, 1, 1, 1], [1, 1, -1, -1], [1, -1, 0, 0], [0, 0, 1, -1]])
_HAAR = _HAAR / np.linalg.norm(_HAAR, axis=1, keepdims=True)
_FREQUENCY = np.add.outer(range(4), range(4)).ravel()
_RISING = np.argsort(_FREQUENCY, kind="stable")

BASIS = np.kron(_HAAR, _HAAR)[np.roll(_RISING, -1)].astype(np.float32)
"""The Haar functions as rows of 16 pixels: the twelve that are quantised, which have total
frequency 1 to 4, then the three finest, then the constant."""
BITS = 5 - _FREQUENCY[_RISING[1:13]]
"""Each quantised coefficient's share of a code's 28 bits."""
DEPTH = len(BITS)


@dataclass(frozen=True)
class Prior:
    """How patches are quantised, and how often training saw each code."""

    edges: NDArray[np.float32]
    """Coefficient j's cell i runs from `edges[j, i]` to `edges[j, i + 1]`; spare edges are inf."""
    codes: NDArray[np.uint8]
    """The codes that were seen: a row of cells for each, in lexical order."""
    counts: NDArray[np.int64]
    finest_energy: float
    """The mean of the summed squares of the three finest coefficients, which have no cells."""

    @property
    def probabilities(self) -> FloatArray:
        """Of the codes seen, with one pseudo-occurrence for each of the 2²⁸ that there are."""
        return np.asarray((self.counts + 1) / (self.counts.sum() + 2.0 ** BITS.sum()))

    @property
    def weights(self) -> FloatArray:
        """`−log2(probability)`, less that of an unseen code."""
        return np.asarray(-np.log2(self.counts + 1))


def learn_prior(images: Sequence[FloatArray], *, cells: Cells, patches: int) -> Prior:
    """Place the breakpoints by the patches of `images`, and count those patches' codes."""
    coefficients, finest = np.split(BASIS[:-1] @ _sample_patches(images, patches).T, [DEPTH])
    edges = np.full((DEPTH, 17), np.inf, np.float32)
    edges[:, 0] = -np.inf
    packed = np.zeros(coefficients.shape[1], np.int64)
    for row, values, bits in zip(edges, coefficients, BITS, strict=True):
        # A ninth of the patches is plenty, and still takes in every orientation.
        breakpoints = _breakpoints(values[::9], bits, cells).astype(np.float32)
        row[1 : len(breakpoints) + 1] = breakpoints
        packed <<= 4
        packed |= (values > breakpoints[:, np.newaxis]).sum(axis=0, dtype=np.uint8)
    seen, counts = np.unique(packed, return_counts=True)
    codes = [(seen >> 4 * place & 15).astype(np.uint8) for place in reversed(range(DEPTH))]
    return Prior(edges, np.stack(codes, axis=1), counts, float((finest**2).sum(axis=0).mean()))


def _breakpoints(values: NDArray[np.float32], bits: int, cells: Cells) -> FloatArray:
    if cells == "equal-mass":
        return np.asarray(np.quantile(values, np.arange(1, 2**bits) / 2**bits))
    # This makes 15, 7, 3 and 3 cells. The last overspend their one bit, but the total fits in 28.
    pairs = max(2 ** (bits - 1) - 1, 1)
    magnitudes = np.quantile(np.abs(values), 1 - _OUTSIDE_ZERO / 2 ** np.arange(pairs))
    magnitudes += 1e-20  # In drawings most coefficients are 0, which must stay in the middle cell.
    return np.concatenate([-magnitudes[::-1], magnitudes])


def _sample_patches(images: Sequence[FloatArray], count: int) -> NDArray[np.float32]:
    """Equally many from each image at full and at half size, in all eight orientations."""
    grays = [image.mean(axis=2) if image.ndim == 3 else image for image in images]
    views = [view for gray in grays if gray.ndim == 2 for view in (gray, _halve(gray))]
    views = [view for view in views if min(view.shape) >= 4]
    if not views:
        raise InputError("qmap-patch needs an image of at least 4×4 pixels to learn from")
    rng = np.random.default_rng(0)
    patches = np.empty((len(views), -(-count // (8 * len(views))) * 8, 4, 4), np.float32)
    for view, drawn in zip(views, patches, strict=True):
        windows = sliding_window_view((view - view.mean()).astype(np.float32), (4, 4))
        drawn[:] = windows[tuple(rng.integers(size, size=len(drawn)) for size in windows.shape[:2])]
    turned = patches.reshape(-1, 2, 2, 2, 4, 4)
    turned[:, 0] = turned[:, 0, ..., ::-1]
    turned[:, :, 0] = turned[:, :, 0, ..., ::-1, :]
    turned[:, :, :, 0] = turned[:, :, :, 0].swapaxes(-1, -2)
    return patches.reshape(-1, 16)


def _halve(image: FloatArray) -> FloatArray:
    height, width = (size // 2 for size in image.shape)
    return np.asarray(image[: 2 * height, : 2 * width].reshape(height, 2, width, 2).mean((1, 3)))
