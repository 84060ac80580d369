"""The distance between two images in the features of VGG-16, by which LPIPS is defined."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from torch.nn import functional

from denoisebench import FloatArray
from denoisebench_plugins.support.networks.torch_files import read_state_dict
from denoisebench_plugins.support.spans import tiles_of

BLOCKS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
"""The convolutions between each two poolings, by their numbers in torchvision's `features`."""
TILE = 768

_STRIDE, _HALO = 16, 96
"""A feature of the last block stands for 16 pixels each way, and sees 90 more on each side."""
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


@dataclass(frozen=True)
class FeatureDistance:
    """The sum over blocks of the mean, weighted squared difference of unit feature vectors."""

    blocks: Sequence[Sequence[tuple[torch.Tensor, torch.Tensor]]]
    """The kernel and the bias of each convolution."""
    weights: Sequence[torch.Tensor]
    """For each block, a weight for each channel, as a 1×1 kernel."""

    @classmethod
    def read(cls, backbone: Path, linear: Path) -> "FeatureDistance":
        """Most of the backbone's file is its classifier, which is left unread."""
        with safe_open(backbone, "pt") as file:
            read = file.get_tensor
            blocks = [
                [(read(f"features.{n}.weight"), read(f"features.{n}.bias")) for n in block]
                for block in BLOCKS
            ]
        state = read_state_dict(linear)
        return cls(blocks, [state[f"lin{n}.model.1.weight"] for n in range(len(BLOCKS))])

    def __call__(self, x: FloatArray, y: FloatArray) -> float:
        """Of images with one channel or three. Tiles bound the memory, and change no feature."""
        sums, counts = np.zeros((2, len(self.blocks)))
        for rows, columns in tiles_of(x.shape[:2], TILE, halo=_HALO, multiple=_STRIDE):
            pair = np.stack([x[rows.read, columns.read], y[rows.read, columns.read]])
            for depth, distances in enumerate(self._maps(pair)):
                keep = (slice(s.keep.start >> depth, s.keep.stop >> depth) for s in (rows, columns))
                kept = distances[*keep]
                sums[depth] += kept.sum()
                counts[depth] += kept.size
        return float((sums / counts).sum())

    def _maps(self, pair: FloatArray) -> Iterator[FloatArray]:
        standard = np.moveaxis((pair - _MEAN) / _DEVIATION, 3, 1)
        features = torch.tensor(standard, dtype=torch.float32)
        for depth, (block, weights) in enumerate(zip(self.blocks, self.weights, strict=True)):
            if depth:
                features = functional.max_pool2d(features, 2)
            for kernel, bias in block:
                features = functional.conv2d(features, kernel, bias, padding=1).relu_()
            first, second = functional.normalize(features, dim=1, eps=1e-10)
            yield functional.conv2d((first - second).square_(), weights)[0].double().numpy()
