"""What a worker keeps from one task to the next: each component is imported and set up once."""

import os
import pickle
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import Any

from denoisebench.api.text import counted
from denoisebench.cache.fingerprint import Fingerprinter
from denoisebench.cache.fits import fits_folder, remembered
from denoisebench.cache.keys import Stamps, joint_key, key_of, params_key
from denoisebench.cache.reads import Reads
from denoisebench.components.component import Component
from denoisebench.components.params import check_params
from denoisebench.components.scope import ignore_bytecode
from denoisebench.evaluation.draw import draw
from denoisebench.evaluation.method import Bindable, Method
from denoisebench.evaluation.sample import Coordinates, Item, Protocol, Sample
from denoisebench.evaluation.training import TrainingNoise
from denoisebench.execute.job import Job
from denoisebench.execute.tasks import WorkerSettings
from denoisebench.execute.worker.generators import seed_globally
from denoisebench.execute.worker.hosted import HostedMethod
from denoisebench.execute.worker.imports import imported
from denoisebench.processes.hosts import Hosts
from denoisebench.processes.watch import WATCH
from denoisebench.suite.entry import Entry

_MOST_KEPT = 64
_MOST_SAMPLES, _SMALL_BYTES = 1000, 2**14


class Worker:
    """Makes the samples and the methods of the job at hand."""

    job: Job
    running: Component
    """The component to blame if something goes wrong now."""

    def __init__(self, settings: WorkerSettings) -> None:
        self.calls: Counter[object] = Counter()
        """How often each denoiser has been called on each layout."""
        self._settings, self._is_mismatched = settings, False
        self._hosts = Hosts(settings.folder, settings.timeout)
        self._parcels: dict[str, bytes] = {}
        self._unpack = cache(lambda key: pickle.loads(self._parcels.pop(key)))
        self._model = lru_cache(1)(lambda pickled: pickle.loads(pickled) if pickled else None)
        self._hosted = lru_cache(_MOST_KEPT)(
            partial(HostedMethod, folder=settings.folder, hosts=self._hosts)
        )
        self._methods: dict[object, Method] = {}
        self._samples: dict[object, Sample] = {}
        self._instances: dict[object, Any] = {}
        self._reads: Reads | None = None
        self._fits_reads: dict[str, Any] = {}
        if settings.scratch is not None:
            ignore_bytecode()

    def begin(self, job_id: str, parcels: dict[str, bytes]) -> None:
        """Turn to a job, which is among these parcels or those sent earlier."""
        self._parcels |= parcels
        self.job = job = self._unpack(job_id)
        if job.owner is not None and (scratch := self._settings.scratch):
            self._reads = self._reads or Reads(scratch)
            self._reads.ignore(path for entry in job.entries for path in entry.fingerprint.files)

    def sample(self, item: Item, at: Coordinates, protocol: Protocol | None = None) -> Sample:
        """Draw the job's noise on an item."""
        job, noise = self.job, None
        if job.noise and item.noisy is None:
            noise = self.helper(job.noise, item)
            if not job.is_ours(job.noise):
                seed_globally(at.seed)
        return draw(item, at, noise, protocol or job.protocol, self.model)

    def scored_sample(self, item: Item, at: Coordinates) -> Sample:
        """As `sample`. A worker's denoisers take turns on the same ones, so small ones are kept."""
        job = self.job
        may_alter_it = job.owner is not None and "noise" in job.denoiser.asks_for
        is_shared = job.is_ours(job.noise) and not may_alter_it
        if not (is_shared and self._settings.scratch) or item.nbytes > _SMALL_BYTES:
            return self.sample(item, at)
        key = at.source, at.item, at.noise, at.level, at.repeat
        if key not in self._samples:
            _keep(self._samples, key, self.sample(item, at), _MOST_SAMPLES)
        return self._samples[key]._replace(model=self.model)

    @property
    def model(self) -> object:
        """The source's model, if anything that runs in this process asks for it."""
        job = self.job
        is_safe = job.is_model_ours or job.model_for(job.denoiser) or not self._settings.scratch
        return self._model(job.model) if job.model and is_safe else None

    def helper(self, entry: Entry, item: Item) -> Bindable:
        """The job's noise or one of its metrics. Other people's get a process of their own."""
        if self.job.is_ours(entry) or self._settings.scratch is None:
            return self.method(entry, item)
        self.running = entry.component
        return self._hosted(entry, self.job.model_for(entry))

    def method(
        self,
        entry: Entry,
        item: Item,
        level: float | None = None,
        tuned: Mapping[str, Any] = {},
        *,
        is_trial: bool = False,
    ) -> Method:
        """One of the job's entries for an item: the denoiser at a level, with tuned parameters."""
        self.running = entry.component
        tuned = tuned if level is None else entry.at_level(level, tuned)
        fitted_at = level if self.job.training_grids else None
        # Each job brings its own copies of the noise and the metrics.
        is_shared = entry is not self.job.denoiser and entry.key and "model" not in entry.asks_for
        identity = (entry.name, entry.key) if is_shared else entry
        key = identity, item.data_range, item.sample_rate, fitted_at, repr(tuned) if tuned else ""
        if key not in self._methods:
            with WATCH.setting_up():
                params = {**entry.params, **tuned}
                _keep(self._methods, key, self._make(entry, item, params, fitted_at, is_trial))
        return self._methods[key]

    def component(self, entry: Entry) -> Component:
        """An entry's component, imported here."""
        component = imported(entry, self._settings.folder)
        if self._settings.is_remote:
            folder, settings = self._settings.folder, entry.fingerprint.settings
            checked = [check_params(component, params, folder) for params in settings]
            here = self._fingerprinter.of(component, checked)
            self._is_mismatched |= here.key != entry.fingerprint.key
        return component

    def provenance(self) -> dict[str, Any]:
        """What the cache must know of a result, beyond what its key covers."""
        facts: dict[str, Any] = {"is_mismatched": True} if self._is_mismatched else {}
        if self.job.needs_probe and (reads := self._reads_so_far()):
            facts["reads"] = reads
        return facts

    @cached_property
    def conditions(self) -> str:
        """What a time measured here depends on. Runs are shared, so the machine goes unnamed."""
        workers, threads = self._settings.workers, counted(self._settings.threads, "thread")
        if self._settings.is_remote:
            return f"{threads} for each worker of a cluster"
        machine = key_of(platform.node(), platform.machine(), os.cpu_count())[:4]
        return f"{threads} each for {counted(workers, 'worker')} on machine {machine}"

    @cached_property
    def _fingerprinter(self) -> Fingerprinter:
        return Fingerprinter(self._settings.folder)

    def _own_reads(self) -> Stamps:
        return self._reads.stamps() if self._reads else {}

    def _reads_so_far(self) -> dict[str, Any]:
        job, reads = self.job, {**self._fits_reads, **self._own_reads()}
        for entry in job.entries:
            if entry is not job.denoiser and not job.is_ours(entry):
                reads |= self._hosted(entry, job.model_for(entry)).reads
        return reads

    def _make(
        self,
        entry: Entry,
        item: Item,
        params: Mapping[str, Any],
        level: float | None,
        is_trial: bool,
    ) -> Method:
        job, component = self.job, self.component(entry)
        values = check_params(component, params, self._settings.folder).or_raise()
        training_key = job.training_key if entry is job.denoiser else ""
        items: list[Item] = self._unpack(training_key) if training_key else []
        training = [each.values for each in items] if training_key else None
        noise = None if level is None else partial(self._training_noise, items, level)
        facts = {"data_range": item.data_range, "sample_rate": item.sample_rate}
        method = Method.of(component, values, training, noise, model=self.model, **facts)
        if not component.is_class:
            return method
        given = joint_key(  # Jobs share an instance if its set-up is given the same things.
            params_key(component.split(params)[0]),
            component.sets_up_with("model") and job.model_key,
            [repr(value) for name, value in facts.items() if component.sets_up_with(name)],
            training_key,
            *(() if level is None else (job.training_noise_key(level), method.adjustment)),
        )
        is_lasting = job.is_ours(entry) and self._settings.use_cache and not self._is_mismatched
        folder = fits_folder() if is_lasting else self._settings.scratch
        key = joint_key(entry.fingerprint.key, given) if training_key and not is_trial else None
        return replace(
            method,
            set_up=partial(self._instance, (component, given or method), method, folder, key),
        )

    def _training_noise(self, items: Sequence[Item], level: float) -> TrainingNoise:
        places = list(zip(items, self.job.training_grids[level], strict=True))
        typical = sorted(places, key=lambda place: place[1].sigma)[len(places) // 2]
        # Only the typical sample's noise model is used, so a blind suite estimates no other.
        sighted = self.job.protocol._replace(blind=False)
        noisy = (
            self.sample(item, at, sighted).noisy if item.noisy is None else item.noisy
            for item, at in places
        )
        return TrainingNoise(self.sample(*typical), noisy)

    def _instance(
        self, identity: object, method: Method, folder: Path | None, key: str | None
    ) -> Any:
        if identity not in self._instances:
            with WATCH.setting_up(), method.component.code.scope:
                seed_globally(0)
                # A worker that loads the fit must also know which files went into it.
                ready, reads = remembered(folder, key, lambda: (method.set_up(), self._own_reads()))
                self._fits_reads |= reads
                _keep(self._instances, identity, ready)
        return self._instances[identity]


def _keep(kept: dict[object, Any], key: object, value: object, most: int = _MOST_KEPT) -> None:
    kept[key] = value
    if len(kept) > most:
        del kept[next(iter(kept))]
