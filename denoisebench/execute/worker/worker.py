"""What a worker keeps from one task to the next: each component is imported and set up once."""

import pickle
import random
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, cast

import numpy as np

from denoisebench.cache.fingerprint import Fingerprinter
from denoisebench.cache.fits import remembered
from denoisebench.cache.keys import Stamps, joint_key, params_key
from denoisebench.cache.reads import Reads
from denoisebench.components.component import Component
from denoisebench.components.params import check_params
from denoisebench.evaluation.draw import draw
from denoisebench.evaluation.method import Method
from denoisebench.evaluation.sample import Coordinates, Item, Sample
from denoisebench.execute.job import Job
from denoisebench.execute.tasks import Settings
from denoisebench.processes.watch import WATCH
from denoisebench.suite.entry import Entry

_MOST_KEPT = 64


class Worker:
    """Makes the samples and the methods of the job at hand."""

    job: Job
    running: Component
    """The component to blame if something goes wrong now."""

    def __init__(self, settings: Settings) -> None:
        self.reads, self.called = Reads(), set[object]()
        self._settings, self._is_mismatched = settings, False
        self._fingerprinter = Fingerprinter(settings.folder)
        self._parcels: dict[str, bytes] = {}
        self._unpack = cache(lambda key: pickle.loads(self._parcels.pop(key)))
        self._components: dict[object, Component] = {}
        self._methods: dict[object, Method] = {}
        self._instances: dict[object, Any] = {}

    def begin(self, job_id: str, parcels: dict[str, bytes]) -> Job:
        """Turn to a job, which is among these parcels or those sent earlier."""
        self._parcels |= parcels
        self.job = cast(Job, self._unpack(job_id))
        self.reads.running = self.job.denoiser.component.identity
        return self.job

    def sample(self, item: Item, at: Coordinates) -> Sample:
        """Draw the job's noise on an item."""
        noise = self.method(self.job.noise, item) if self.job.noise and item.noisy is None else None
        seed_global_generators(at.seed)
        return draw(item, at, noise, self.job.protocol, self.job.model)

    def method(
        self, entry: Entry, item: Item, tuned: Mapping[str, Any] = {}, *, is_trial: bool = False
    ) -> Method:
        """One of the job's entries, with these tuned parameters, for an item."""
        self.running = entry.component
        if (key := (entry, item.data_range, repr(tuned))) not in self._methods:
            with WATCH.setting_up():
                component, params = self.component(entry), {**entry.params, **tuned}
                values = check_params(component, params, self._settings.folder).or_raise()
                offered = {"model": self.job.model, "data_range": item.data_range}
                training_key = self.job.training_key if entry is self.job.denoiser else ""
                training = self._unpack(training_key) if training_key else None
                method = Method.of(component, values, training, **offered)
            given = [  # Jobs share an instance if its set-up is given the same things.
                params_key(component.split(params)[0]),
                component.sets_up_with("model") and self.job.model_key,
                component.sets_up_with("data_range") and repr(item.data_range),
                training_key,
            ]
            may_store = training_key and self._settings.use_cache and not is_trial
            fit_key = joint_key(entry.fingerprint.key, *given) if may_store else None
            instance = component, joint_key(*given) or key
            set_up = partial(self._instance, instance, method, fit_key)
            _keep(self._methods, key, replace(method, set_up=set_up))
        return self._methods[key]

    def component(self, entry: Entry) -> Component:
        """An entry's component, imported here."""
        if (identity := entry.component.identity) not in self._components:
            seed_global_generators(0)
            folder = entry.component.folder and self._settings.folder
            self._components[identity] = replace(entry.component, folder=folder).load()
        component = self._components[identity]
        if self._settings.is_remote:
            here = self._fingerprinter.of(component, entry.fingerprint.settings)
            self._is_mismatched |= here.key != entry.fingerprint.key
        return component

    def provenance(self) -> dict[str, Any]:
        """What the cache must know of a result, beyond what its key covers."""
        facts = {"reads": self._reads(), "is_mismatched": self._is_mismatched}
        return {name: fact for name, fact in facts.items() if fact}

    def _reads(self) -> Stamps:
        return self.reads.of(self.job.denoiser.component.identity, self.job.files)

    def _instance(self, identity: object, method: Method, fit_key: str | None) -> Any:
        if identity not in self._instances:
            with WATCH.setting_up(), method.component.code.scope:
                seed_global_generators(0)
                key = None if self._is_mismatched else fit_key
                _keep(
                    self._instances,
                    identity,
                    remembered(key, method.set_up, lambda: not self._reads()),
                )
        return self._instances[identity]


def seed_global_generators(seed: int) -> None:
    """Code that ignores `rng` should still score the same on any number of workers."""
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002


def _keep(kept: dict[object, Any], key: object, value: object) -> None:
    kept[key] = value
    if len(kept) > _MOST_KEPT:
        del kept[next(iter(kept))]
