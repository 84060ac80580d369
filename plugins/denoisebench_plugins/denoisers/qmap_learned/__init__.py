"""Zhou and Jalali's learning-based denoiser, for one-dimensional signals."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from denoisebench import Exhibit, FloatArray, InputError, Skip, component
from denoisebench_plugins.denoisers.qmap_learned.search import Graph, build_graph, search
from denoisebench_plugins.models.structured import CITATION
from denoisebench_plugins.models.structured.block_counts import MOST_CELLS, BlockModel, learn_blocks
from denoisebench_plugins.support.signals.cells import Bits, bits_for, cell_ends, trial_length
from denoisebench_plugins.support.signals.penalty import (
    TUNE,
    Penalty,
    calibrate,
    excerpts,
    first_guess,
    octave,
    resolve,
)

_PLAUSIBLE_NOISE = 6.0
"""A sample more than this many σ outside the training range shows that the signal has left it."""
_SHOWN = 20


@component(accepts=["signal"], tune=TUNE, citation=CITATION)
class QmapLearned:
    """Q-MAP with weights from the block counts of clean training signals. It needs no model.

    The estimate minimises ‖y − u‖² − (λ/b) · Σ log2 P(block of cells), over the range of the
    training signals. Where `y` plainly leaves that range, the excess is passed through.

    Args:
        block: The number of samples in a block.
        bits: b, so that a cell is 2^-b wide. By default, cells are far narrower than σ at any
            scale, and b is the number of bits that the training range then takes.
        penalty: λ: a number, `theorem` for σ^1.5, or `auto` to choose it on training signals.
    """

    def __init__(self, *, block: Literal[1, 2, 3] = 2, bits: Bits = None) -> None:
        self.block, self.bits = block, bits
        self._signals: list[FloatArray] = []

    def fit(self, items: Sequence[FloatArray]) -> None:
        """Keep the signals: unless `bits` is set, their cells depend on each call's σ."""
        if not items or any(item.ndim != 1 for item in items):
            raise Skip("needs one-dimensional training signals")
        self._signals = list(items)
        self._learned: dict[int, tuple[BlockModel, Graph]] = {}
        self._corrections: dict[tuple[int, float], float] = {}
        low, high = min(item.min() for item in items), max(item.max() for item in items)
        self._span = float(high - low or abs(high) or 1.0)
        self._most_bits = math.floor(
            min(math.log2((MOST_CELLS - 2) / self._span), 50 - math.log2(max(-low, high) or 1.0))
        )
        if self.bits and self.bits > self._most_bits:
            raise InputError(
                f"bits: at most {self._most_bits} for training signals from {low:g} to {high:g}, "
                f"as there is room for {MOST_CELLS:,} cells"
            )
        if self.bits:
            self._weights(self.bits)

    def __call__(self, y: FloatArray, sigma: float, *, penalty: Penalty = "auto") -> FloatArray:
        if not self._signals:
            raise InputError("qmap-learned needs clean training signals; give it `train`")
        bits = self.bits or bits_for(sigma, self._span, most=self._most_bits)
        weight = resolve(penalty, sigma, lambda: self._auto_penalty(sigma, bits))
        return self._solve(y, sigma, bits, weight) if weight else y

    def learned(self) -> BlockModel:
        """The learned probabilities: at `bits` if it is set, and otherwise on about 256 cells."""
        coarse = min(8 - math.ceil(math.log2(self._span)), self._most_bits)
        return self._weights(self.bits or coarse)[0]

    def exhibits(self) -> list[Exhibit]:
        model = self.learned()
        blocks = model.key_blocks()
        shown = blocks[:_SHOWN]
        columns: dict[str, Sequence[float] | Sequence[str]] = {
            "block (left ends of its cells)": [name for name, _ in shown],
            "probability": [chance for _, chance in shown],
            "weight (bits)": [-math.log2(chance) for _, chance in shown],
        }
        title = f"Blocks that matter: {len(shown)} of {len(blocks):,}, on {model.cells:,} cells"
        return [Exhibit(title, columns)]

    def _weights(self, bits: int) -> tuple[BlockModel, Graph]:
        if bits not in self._learned:
            model = learn_blocks(self._signals, length=self.block, width=2.0**-bits)
            self._learned[bits] = model, build_graph(model)
        return self._learned[bits]

    def _depth(self, bits: int) -> int:
        """The b of λ/b."""
        return self.bits or max(bits + math.ceil(math.log2(self._span)), 1)

    def _solve(self, y: FloatArray, sigma: float, bits: int, weight: float) -> FloatArray:
        model, graph = self._weights(bits)
        low, high = model.origin, model.origin + model.cells * model.width
        inside = np.clip(
            y,
            low if y.min() < low - _PLAUSIBLE_NOISE * sigma else -np.inf,
            high if y.max() > high + _PLAUSIBLE_NOISE * sigma else np.inf,
        )
        per_nat = weight / model.width / model.width / self._depth(bits) / math.log(2)
        cells = search((inside - low) / model.width, graph, per_nat)
        ends = cell_ends(cells.astype(np.float64) + low / model.width, model.width)
        return np.clip(inside, *ends) + (y - inside)

    def _auto_penalty(self, sigma: float, bits: int) -> float:
        def guess(level: float) -> float:
            weight = first_guess(level, 0.1, self._span, bits=self._depth(bits), width=2.0**-bits)
            return weight / max(self.block - 1, 1)  # a step lies in that many blocks

        level = octave(sigma)
        if (bits, level) not in self._corrections:
            length = trial_length(min(level, self._span) * 2.0**bits if self.block > 1 else 0.0)
            self._corrections[bits, level] = calibrate(
                lambda y, weight: self._solve(y, level, bits, weight),
                lambda _: excerpts(np.concatenate(self._signals), length),
                level,
                guess(level),
            )
        return guess(sigma) * self._corrections[bits, level]
