"""A suite's noisy inputs, for methods that run elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from denoisebench.api.arrays import FloatArray
from denoisebench.components.params import check_params
from denoisebench.evaluation.draw import draw
from denoisebench.evaluation.method import Method
from denoisebench.plan.plan import make_plan
from denoisebench.suite.load import SuiteLike, load_suite


@dataclass(frozen=True)
class NoisyInput:
    """One array that a run gives to its denoisers, and where it lies in the suite."""

    source: str
    item: str
    level: int | float
    repeat: int
    sigma: float
    """What a denoiser is told: in a blind suite, the estimate."""
    noisy: FloatArray


def noisy_inputs(suite: SuiteLike) -> Iterator[NoisyInput]:
    """Give exactly the arrays that `run` gives to each denoiser. The denoisers are not loaded."""
    plan = make_plan(load_suite(suite, denoisers=False))
    entry, protocol = plan.suite.noise, plan.suite.protocol
    for source in plan.sources:
        model, load, noise = source.data.model, lru_cache(1)(source.item), None
        for at in plan.grid(source):
            item = load(at.item)
            if entry is not None:
                values = check_params(entry.component, entry.params, plan.suite.folder).or_raise()
                noise = Method.of(entry.component, values, model=model, data_range=item.data_range)
            sample = draw(item, at, noise, protocol, model)
            yield NoisyInput(*at[:4], sample.noise.sigma, sample.noisy)
