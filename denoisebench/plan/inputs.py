"""A suite's noisy inputs, for methods that run elsewhere."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from denoisebench.api.arrays import FloatArray
from denoisebench.components.bound import bind
from denoisebench.noise.estimate import estimate_sigma
from denoisebench.plan.cases import Case
from denoisebench.plan.plan import make_plan
from denoisebench.suite.load import SuiteLike, load_suite


@dataclass(frozen=True)
class NoisyInput:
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
    settings, use = plan.suite.settings, plan.suite.noise
    for source in plan.sources:
        model = source.data.model
        for name, slots in groupby(plan.slots(source), attrgetter("item")):
            item = source.item(name)
            for slot in slots:
                case = Case(item, slot.sigma, slot.seed)
                offered = case.offer(model, 0)
                noise = bind(use.component, use.checked.values, **offered) if use else None
                noisy = case.noisy(noise, model, clip=settings.protocol.clip_noisy)
                sigma = (
                    estimate_sigma(noisy) if settings.noise and settings.noise.blind else slot.sigma
                )
                yield NoisyInput(source.name, name, slot.level, slot.repeat, sigma, noisy)
