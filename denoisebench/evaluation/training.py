"""What a `fit` is told of the noise, if it asks. It is then called once for each level."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import Skip
from denoisebench.components.signature import Signature
from denoisebench.evaluation.adjustment import Adjustment
from denoisebench.evaluation.sample import Sample
from denoisebench.evaluation.seeds import generator_for, seed_of


class TrainingNoise(NamedTuple):
    """The noise of one level, on the items that a denoiser learns from."""

    typical: Sample
    """The one whose noise model stands for all."""
    noisy: Iterable[FloatArray]
    """A noisy copy of each item. They are drawn only if they are asked for."""

    @classmethod
    def like(cls, sample: Sample, items: Sequence[FloatArray]) -> "TrainingNoise":
        """Outside a suite, where a sample's model is all that is known of its noise."""

        def noisy() -> Iterator[FloatArray]:
            if not sample.noise.is_white_gaussian:
                raise Skip(f"only a suite can draw {sample.noise.kind} noise for `fit`; give sigma")
            rng = generator_for(seed_of("train"))()
            yield from (rng.normal(item, sample.noise.sigma) for item in items)

        return cls(sample, noisy())

    def offered(self, fit: Signature, adjustment: Adjustment) -> dict[str, Any]:
        """The reserved arguments of `fit`. It is told what the denoiser's calls will be told."""
        if adjustment.stabilise and self.typical.noise.depends_on_signal:
            raise Skip("its `fit` learns from the noise, which `stabilise` would then change")
        told = adjustment.told(self.typical)
        noisy = [each.copy() for each in self.noisy] if "noisy" in fit.reserved else None
        return {"sigma": told.sigma, "noise": told, "noisy": noisy}
