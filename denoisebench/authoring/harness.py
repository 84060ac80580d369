"""Calling a denoiser, a noise or a metric as a run would, but on data of a check's choosing."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from denoisebench.api.arrays import FloatArray
from denoisebench.authoring.families import Family
from denoisebench.components.component import Component
from denoisebench.evaluation.draw import draw
from denoisebench.evaluation.evaluate import evaluate, measure
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Coordinates, Item, Protocol, Sample
from denoisebench.evaluation.training import TrainingNoise
from denoisebench.noise.model import NoiseModel

SIGMA = 0.1
_SAMPLE_RATE = 16_000
_TRAINING_SAMPLES = 100_000


@dataclass(frozen=True)
class Harness:
    """A component, set up on first use for one family of data."""

    component: Component
    params: Mapping[str, Any]
    family: Family

    @cached_property
    def clean(self) -> FloatArray:
        return self.family.draw(np.random.default_rng(1))

    @cached_property
    def method(self) -> Method:
        training, family = None, self.family
        if self.component.fit and self.component.traits.train != "optional":
            rng = np.random.default_rng(2)
            training = [family.draw(rng) for _ in range(_TRAINING_SAMPLES // self.clean.size)]
        sample = self._sample(self.clean, None, SIGMA)
        noise = partial(TrainingNoise.like, sample, training or ())
        return Method.of(
            self.component, self.params, training, noise, model=family.model, **self._facts
        )

    @cached_property
    def _facts(self) -> dict[str, Any]:
        rate = _SAMPLE_RATE if self.family.layout == "signal" else None
        return {"data_range": self.family.data_range, "sample_rate": rate}

    def __call__(self, clean: FloatArray, sigma: float = SIGMA) -> FloatArray:
        """What the component gives for an item at a noise level."""
        match self.component.kind:
            case "noise":
                return self.transform(clean, sigma)
            case "metric":
                return np.array(self.score(clean, noisy(clean, sigma / 2), sigma))
        return self.transform(noisy(clean, sigma), sigma)

    def transform(self, array: FloatArray, sigma: float) -> FloatArray:
        """A noise's or a denoiser's output. It is a copy, in case they reuse their buffer."""
        if self.component.kind == "denoiser":
            return evaluate(self.method, self._sample(array, None, sigma)).or_raise().copy()
        return self.drawn(array, sigma).noisy.copy()

    def drawn(self, clean: FloatArray, sigma: float = SIGMA) -> Sample:
        """The sample that a noise makes of an item."""
        item = Item("", clean, self.family.layout, **self._facts)
        return draw(item, Coordinates(sigma=sigma), self.method, Protocol(), self.family.model)

    def told(self, noise: NoiseModel) -> FloatArray:
        """A denoiser's output when it is told of this noise."""
        sample = self._sample(noisy(self.clean), None, noise.sigma)
        return evaluate(self.method, sample._replace(noise=noise)).or_raise()

    def score(self, clean: FloatArray, estimate: FloatArray, sigma: float = SIGMA) -> float:
        """A metric's score."""
        return measure(self.method, self._sample(noisy(clean, sigma), clean, sigma), estimate)

    def _sample(self, y: FloatArray, clean: FloatArray | None, sigma: float) -> Sample:
        layout, model = self.family.layout, self.family.model
        return Sample(y, clean, layout, NoiseModel(sigma), model=model, **self._facts)


def noisy(clean: FloatArray, sigma: float = SIGMA) -> FloatArray:
    """An item with white noise, which is the same at every call."""
    return clean + sigma * np.random.default_rng(3).standard_normal(clean.shape)
