"""A suite's noisy inputs, for methods that run elsewhere."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache

from denoisebench.api.arrays import FloatArray
from denoisebench.api.environment import DEFAULT_TIMEOUT
from denoisebench.evaluation.draw import draw
from denoisebench.execute.worker.hosted import HostedMethod
from denoisebench.noise.model import NoiseModel
from denoisebench.plan.plan import open_plan
from denoisebench.processes.hosts import Hosts
from denoisebench.suite.load import SuiteLike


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
    noise: str
    """The noise's label."""
    noise_model: NoiseModel
    """What a denoiser that names `noise` is told."""
    has_reference: bool
    """Whether there is clean data or a second capture, which scoring a stored output needs."""


def noisy_inputs(suite: SuiteLike) -> Iterator[NoisyInput]:
    """Give exactly the arrays that `run` gives to each denoiser. The denoisers are not loaded."""
    with (
        open_plan(suite, denoisers=False) as plan,
        closing(Hosts(plan.suite.folder, DEFAULT_TIMEOUT)) as hosts,
    ):
        for scenario in plan.scenarios:
            source, noise = scenario.source, None
            if scenario.noise is not None:
                model = source.model[0] if "model" in scenario.noise.entry.asks_for else b""
                noise = HostedMethod(scenario.noise.entry, model, plan.suite.folder, hosts)
            load = lru_cache(1)(source.item)
            for at in scenario.grid():
                sample = draw(load(at.item), at, noise, scenario.protocol)
                yield NoisyInput(
                    source=at.source,
                    item=at.item,
                    level=at.level,
                    repeat=at.repeat,
                    sigma=sample.noise.sigma,
                    noisy=sample.noisy,
                    noise=at.noise,
                    noise_model=sample.noise,
                    has_reference=sample.clean is not None or bool(sample.captures),
                )
