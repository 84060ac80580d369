"""Patch Q-MAP: Section VI of Zhou and Jalali."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from denoisebench import Exhibit, FloatArray, Range, component
from denoisebench_plugins.denoisers.qmap_patch.haar import AREA, MARGIN, analyse, synthesise
from denoisebench_plugins.denoisers.qmap_patch.prior import Cells, learn_prior
from denoisebench_plugins.denoisers.qmap_patch.search import project
from denoisebench_plugins.denoisers.qmap_patch.trie import build_trie
from denoisebench_plugins.support.imaging.colour import Plane, Planes
from denoisebench_plugins.support.imaging.tiles import denoise_by_tiles

_OPPONENT_SCALES = (3**0.5, 0.2, 0.2)
"""The contrast of each opponent plane, relative to that of the gray images behind the prior."""
_NOISE_ENERGY = 12
"""In units of σ². Noise alone gives the three finest coefficients more in under 1% of patches."""


@component(
    accepts=["gray", "colour"],
    tune={"strength": Range(1, 8)},
    train={"use": "samples", "with": {"split": "train"}},
    citation="W. Zhou and S. Jalali, “Denoising of structured random processes”, Section VI.",
)
class QmapPatch:
    """Q-MAP on every 4×4 patch, with a 28-bit quantiser and a prior learned from clean images.

    Each patch y becomes the u that minimises ‖y − u‖² − λ log2 π(Q(u)), exactly, and the patches
    are averaged.

    Args:
        cells: `zero-centred` puts a cell of each coefficient around zero. `equal-mass` is the
            plainest reading of the paper, and scores lower.
        patches: How many training patches the prior counts.
        strength: λ, in units of σ².
    """

    def __init__(
        self,
        *,
        cells: Cells = "zero-centred",
        patches: Annotated[int, Field(ge=100, le=10_000_000)] = 1_600_000,
    ) -> None:
        self._cells, self._patches = cells, patches

    def fit(self, items: Sequence[FloatArray]) -> None:
        self._prior = learn_prior(items, cells=self._cells, patches=self._patches)
        self._trie = build_trie(self._prior.codes, self._prior.weights)

    def __call__(self, y: FloatArray, sigma: float, *, strength: PositiveFloat = 2.5) -> FloatArray:
        def denoise(noisy: Planes) -> Planes:
            scales = _OPPONENT_SCALES if y.ndim == 3 else (1.0,)
            pairs = zip(noisy, scales, strict=True)
            return np.stack([self._plane(plane, scale / sigma, strength) for plane, scale in pairs])

        return denoise_by_tiles(denoise, y, sigma, halo=MARGIN, bytes_per_pixel=220)

    def exhibits(self) -> list[Exhibit]:
        """The paper's Figure 1."""
        falling = np.sort(self._prior.probabilities)[::-1]
        ranks = np.unique(np.geomspace(1, len(falling), 300).round().astype(int))
        columns = {"Rank": ranks.tolist(), "Probability": falling[ranks - 1].tolist()}
        return [Exhibit("The learned prior's codes, by rank", columns, plot="loglog")]

    def _plane(self, noisy: Plane, scale: float, strength: float) -> Plane:
        """`scale` converts the units of the training images to those of `noisy`."""
        scale = float(np.clip(scale, 1e-30, 1e30))
        edges = self._prior.edges * np.float32(scale)
        coefficients = analyse(noisy)
        patches = coefficients.reshape(-1, AREA)
        project(patches, edges, self._prior.codes, self._trie, penalty=strength)
        # The further σ exceeds the finest detail of clean images, the less of it is trusted.
        detail = max(self._prior.finest_energy * scale**2, 1e-30)
        return synthesise(coefficients, floor=_NOISE_ENERGY + 4 / detail)
