"""A suite's noisy inputs, for methods that run elsewhere."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from denoisebench.api.arrays import FloatArray
from denoisebench.api.environment import DEFAULT_TIMEOUT
from denoisebench.components.params import check_params
from denoisebench.evaluation.draw import draw
from denoisebench.evaluation.method import Bindable, Method
from denoisebench.execute.worker.hosted import HostedMethod
from denoisebench.noise.model import NoiseModel
from denoisebench.plan.opening import open_plan
from denoisebench.plan.sources import Source
from denoisebench.processes.hosts import Hosts
from denoisebench.suite.entry import Entry
from denoisebench.suite.reading import SuiteLike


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
            source, entry = scenario.source, scenario.noise.entry if scenario.noise else None
            noise = _noise(entry, source, plan.suite.folder, hosts) if entry else None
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


def _noise(entry: Entry, source: Source, folder: Path, hosts: Hosts) -> Bindable:
    """Other people's code, which a source's model may be, gets a process of its own."""
    asks_for_model = "model" in entry.asks_for
    if asks_for_model or not entry.is_built_in:
        return HostedMethod(entry, source.model[0] if asks_for_model else b"", folder, hosts)
    return Method.of(entry.component, check_params(entry.component, entry.params, folder).values)
