"""A scenario: one source under one noise, on which every denoiser is compared."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from denoisebench.api.columns import REAL_NOISE
from denoisebench.api.errors import InputError
from denoisebench.evaluation.sample import Coordinates, Protocol
from denoisebench.evaluation.seeds import seed_of
from denoisebench.plan.sources import Source, Summary
from denoisebench.suite.contents import REAL_NOISE_NAMES, Names, ScenarioContents
from denoisebench.suite.load import Noise


@dataclass(frozen=True, eq=False)
class Scenario:
    """A source with one of the suite's noises, or with none if it brings real noise."""

    source: Source
    noise: Noise | None
    repeats: int
    protocol: Protocol

    @property
    def levels(self) -> list[int | float]:
        """As the suite gives them. Real noise has the one level 0."""
        return self.noise.section.levels if self.noise else [0]

    @property
    def size(self) -> int:
        """The number of its samples."""
        return len(self.source.names) * len(self.levels) * self.repeats

    @property
    def contents(self) -> ScenarioContents:
        """Its names, items and levels, as plain data."""
        source, noise = self.source.entry, self.noise and self.noise.entry
        noise_names = Names(noise.name, noise.label) if noise else REAL_NOISE_NAMES
        shapes = {name: item.shape for name, item in self.source.summaries.items()}
        return ScenarioContents(Names(source.name, source.label), noise_names, shapes, self.levels)

    def grid(self) -> Iterator[Coordinates]:
        """Its samples, in the order of the results: by item, then level, then repeat."""
        source, noise, swept = self.source, REAL_NOISE, self.source.entry.columns
        if self.noise is not None:
            noise, swept = self.noise.entry.name, swept | self.noise.entry.columns
        for (name, item), level in product(source.summaries.items(), self.levels):
            sigma = self.sigma(level, item)
            for repeat in range(self.repeats):
                seed = seed_of(source.seed, source.name, name, float(level), repeat)
                yield Coordinates(source.name, name, level, repeat, sigma, seed, noise, swept)

    def sigma(self, level: float, item: Summary) -> float:
        """The σ that a level means for an item, in the units of its data."""
        if item.real_sigma is not None:
            return item.real_sigma
        if self.noise is None:
            raise InputError(
                f"'noise' is missing for {self.source.name}; "
                "give levels, as in `noise: {sigma255: [25]}`"
            )
        match scale := self.noise.section.scale:
            case "sigma255":
                if item.data_range is None:
                    raise InputError(
                        "sigma255 needs data with a declared range; use sigma for this source"
                    )
                return level / 255 * (item.data_range[1] - item.data_range[0])
            case "snr_db":
                return item.root_mean_square * math.pow(10, -level / 20)
            case "peak":  # A photon is greatest / level, and the variance at x is a photon times x.
                if item.mean < 0:
                    raise InputError(f"peak counts photons, but {self.source.name} is negative")
                return math.sqrt(item.greatest / level * item.mean)
        sigma = float(level) if scale == "sigma" else math.sqrt(level)
        if item.layout != "signal" and sigma >= 1:
            raise InputError(
                f"{scale} {level} would drown an image, which runs from 0 to 1; "
                f"for gray levels, write `sigma255: {sigma:g}`"
            )
        return sigma
