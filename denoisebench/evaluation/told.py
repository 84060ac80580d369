"""What a denoiser knew of the noise in a case, for the results."""

from typing import NamedTuple

from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Sample


class Told(NamedTuple):
    """What a denoiser was told of the noise."""

    sigma: float
    origin: str
    """Where that σ came from; empty if the case gave no estimate."""
    kind: str = ""
    """The kind of noise, if it was told more than σ."""
    is_whole_truth: bool = False
    """Without that, a posterior mean is no optimum."""

    @classmethod
    def of(cls, denoiser: Method, sample: Sample, *, is_unheeded: bool) -> "Told":
        """One that could not allow for the noise model left it unheeded, as if it got only σ."""
        adjustment = denoiser.adjustment
        noise, origin = adjustment.told(sample), sample.noise.origin
        sees_model = denoiser.takes_noise and not is_unheeded
        if adjustment.stabilise and sample.noise.depends_on_signal:
            kind = sample.noise.kind
        else:
            kind = noise.kind if sees_model and not noise.is_white_gaussian else ""
        is_known = sees_model or (noise.is_white_gaussian and not is_unheeded)
        is_truth = noise.origin == "declared" and is_known and not (adjustment.stabilise and kind)
        if adjustment.sets_sigma:
            return cls(noise.sigma, "set", kind, is_truth)
        is_scaled = adjustment.sigma_factor is not None
        return cls(noise.sigma, f"scaled {origin}" if is_scaled else origin, kind, is_truth)

    @property
    def text(self) -> str:
        """The column `told_noise`."""
        if self.kind:
            return f"{self.origin} model: {self.kind}"
        return self.origin and f"{self.origin} σ"
