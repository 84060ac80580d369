"""A parameter type for the wavelets of PyWavelets."""

from typing import Annotated

import pywt
from pydantic import AfterValidator

_FAMILIES = ("haar", "db", "sym", "coif")


def _orthogonal(name: str) -> str:
    """Only an orthogonal transform gives every coefficient the same σ as the samples."""
    families = [pywt.wavelist(family) for family in _FAMILIES]
    if not any(name in family for family in families):
        choices = ", ".join(" to ".join(dict.fromkeys([each[0], each[-1]])) for each in families)
        raise ValueError(f"{name!r} is not an orthogonal wavelet; those are {choices}")
    return name


WaveletName = Annotated[str, AfterValidator(_orthogonal)]
