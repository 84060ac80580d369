"""A noise or a metric in a process of its own, out of the denoiser's reach."""

import pickle
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle

from denoisebench.api.arrays import computed
from denoisebench.api.traits import Layout
from denoisebench.cache.keys import Stamps
from denoisebench.cache.reads import Reads
from denoisebench.components.params import check_params
from denoisebench.components.scope import ignore_bytecode
from denoisebench.evaluation.method import Method, require_accepted
from denoisebench.execute.worker.generators import seed_globally
from denoisebench.execute.worker.imports import imported
from denoisebench.processes.hosts import Hosts
from denoisebench.processes.watch import WATCH, Phase
from denoisebench.suite.entry import Entry


class HostedMethod:
    """Stands in for a `Method` that is set up and called in its component's process."""

    def __init__(self, entry: Entry, model: bytes, folder: Path, hosts: Hosts) -> None:
        self.component, self._entry, self._hosts = entry.component, entry, hosts
        self.asks_for = entry.asks_for
        self._recipe = cloudpickle.dumps((entry, model, folder))
        self.reads: Stamps = {}
        """The files that it has read there."""

    def bind(self, layout: Layout, seed: int, **offered: Any) -> Callable[..., Any]:
        """As `Method.bind`."""
        require_accepted(self._entry.traits, layout, self._entry.component.kind)
        asked = {name: offered[name] for name in offered.keys() & self.asks_for - {"model"}}

        def call(*data: Any) -> Any:
            process = self._hosts.process(self.component.identity, __name__)
            returned, self.reads = process.call(_call, self._recipe, layout, seed, asked, data)
            return returned

        return call


def _call(
    recipe: bytes, layout: Layout, seed: int, offered: dict[str, Any], data: tuple[Any, ...]
) -> tuple[Any, Stamps]:
    reads = _reads()
    method, model = _method(recipe, offered.get("data_range"), offered.get("sample_rate"))
    call = method.bind(layout, seed, model=model, **offered)
    WATCH.enter(Phase.CALL)
    seed_globally(seed)
    return computed(call(*data)), reads.stamps()


@cache
def _reads() -> Reads:
    ignore_bytecode()
    return Reads()


@cache
def _method(
    recipe: bytes, data_range: tuple[float, float] | None, sample_rate: float | None
) -> tuple[Method, object]:
    entry, pickled, folder = pickle.loads(recipe)
    _reads().ignore(entry.fingerprint.files)
    component, model = imported(entry, folder), pickle.loads(pickled) if pickled else None
    values = check_params(component, entry.params, folder).or_raise()
    method = Method.of(
        component, values, model=model, data_range=data_range, sample_rate=sample_rate
    )
    return method, model
