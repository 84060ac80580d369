"""What is known of the noise in a sample."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class NoiseModel:
    """White Gaussian noise of the standard deviation `sigma`, in the units of the data."""

    sigma: float
    origin: Literal["declared", "assumed", "estimated"] = "declared"
    """Stated by the noise that was added, taken for granted, or found from the noisy data."""
