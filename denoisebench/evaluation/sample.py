"""A sample, which is what a denoiser is given, and the things that it is made from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from denoisebench.api.arrays import FloatArray
from denoisebench.api.traits import Layout
from denoisebench.noise.model import NoiseModel


class Item(NamedTuple):
    """One signal or image of a source."""

    name: str
    clean: FloatArray | None
    layout: Layout
    data_range: tuple[float, float] | None
    noisy: FloatArray | None = None
    """Set if the item comes with real noise."""
    sigma: float | None = None
    """The σ of that noise, if the source states it."""
    sample_rate: float | None = None
    captures: tuple[FloatArray, ...] = ()
    """Further noisy takes of an item that has no clean counterpart."""

    @property
    def values(self) -> FloatArray:
        """Its clean data or, if it has none, its noisy data."""
        values = self.noisy if self.clean is None else self.clean
        assert values is not None
        return values

    @property
    def nbytes(self) -> int:
        arrays = self.clean, self.noisy, *self.captures
        return sum(array.nbytes for array in arrays if array is not None)


class Coordinates(NamedTuple):
    """Where a sample lies in a suite, with the σ and the seed that follow from that."""

    source: str = ""
    item: str = ""
    level: int | float = 0
    repeat: int = 0
    sigma: float = 0.0
    seed: int = 0
    noise: str = ""
    swept: Mapping[str, Any] = {}
    """The values that sweeps set, by their columns in the results, such as `source.rate`."""


class Sample(NamedTuple):
    """One noisy signal or image, and all that is known of it."""

    noisy: FloatArray
    clean: FloatArray | None
    layout: Layout
    noise: NoiseModel
    """What the denoiser is told. In a blind suite it is an estimate."""
    coordinates: Coordinates = Coordinates()
    data_range: tuple[float, float] | None = None
    model: object = None
    """The source's probability model."""
    true_noise: NoiseModel | None = None
    """What metrics are told, where more is known than the denoiser is."""
    sample_rate: float | None = None
    """In hertz, if it is a recording."""
    captures: tuple[FloatArray, ...] = ()
    """Further takes of the same scene, which no denoiser sees."""


class Protocol(NamedTuple):
    """The rules by which samples are made and images are scored; see docs/suites.md."""

    blind: bool = False
    clip_noisy: bool = False
    clip_estimate: bool = False
    round_8bit: bool = False
    crop_border: int = 0


def inside(layout: Layout, border: int) -> tuple[slice, ...]:
    """The part that is scored: all of a signal, and an image or a slice less its border."""
    if not border or layout == "signal":
        return (slice(None),)
    middle = slice(border, -border)
    return (slice(None), middle, middle) if layout == "volume" else (middle, middle)
