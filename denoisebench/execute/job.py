"""A job, which is one denoiser in one scenario."""

import pickle
import sys
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property

import cloudpickle

from denoisebench.api.errors import InputError, Status
from denoisebench.cache.keys import joint_key
from denoisebench.components.origins import is_library
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Coordinates, Protocol
from denoisebench.suite.entry import Entry


@dataclass(frozen=True, eq=False)
class Job:
    """All that the cases of one denoiser in one scenario share. A worker is sent it once."""

    source: str
    first_row: int
    denoiser: Entry
    noise: Entry | None
    metrics: Mapping[str, Entry]
    protocol: Protocol
    model: bytes = b""
    """The source's model, pickled, if any of its entries asks for that."""
    model_key: str | None = ""
    is_model_ours: bool = True
    training: bytes = b""
    """The items to fit on, pickled."""
    training_key: str = ""
    training_grids: Mapping[float, Sequence[Coordinates]] = field(default_factory=dict)
    """For a denoiser that is fitted at each level, the samples to draw from those items."""
    skip: str = ""
    """Why none of its cases can run, if that is known already."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def entries(self) -> Iterator[Entry]:
        """Its denoiser, its noise and its metrics."""
        return filter(None, (self.denoiser, self.noise, *self.metrics.values()))

    def is_ours(self, entry: Entry | None) -> bool:
        """Whether an entry runs built-in code alone. A source's model is code too."""
        if entry is None:
            return True
        return entry.is_built_in and (self.is_model_ours or not self.model_for(entry))

    def model_for(self, entry: Entry) -> bytes:
        """The pickled model, if this entry asks for it."""
        return self.model if "model" in entry.asks_for else b""

    @cached_property
    def owner(self) -> object:
        """Jobs share a worker process only if this is the same. For built-ins it is None."""
        denoiser = self.denoiser
        if self.is_ours(denoiser):
            return None
        # What a built-in runs may be a function that one entry names, or one source's model.
        code = denoiser.label if denoiser.component.is_built_in else denoiser.component.identity
        return code, not self.is_model_ours and self.model_for(denoiser) and self.source

    @cached_property
    def key(self) -> str | None:
        """Covers all that is known to make an estimate, but for the sample and tuned parameters."""
        fits = map(self.training_noise_key, self.training_grids)
        return joint_key(self._key_of(self.denoiser), self._noise_key, self.training_key, *fits)

    def training_noise_key(self, level: float) -> str | None:
        """Covers the noise that its `fit` is given at a level."""
        return joint_key(
            self._noise_key, [(at.sigma, at.seed) for at in self.training_grids[level]]
        )

    @cached_property
    def metric_keys(self) -> dict[str, str | None]:
        """For each metric, what makes its score of an estimate."""
        return {n: joint_key(self._key_of(m), self.protocol) for n, m in self.metrics.items()}

    @cached_property
    def needs_probe(self) -> bool:
        """Whether it runs other people's code, whose results are reused only after a check."""
        return not all(map(self.is_ours, self.entries))

    def keys_after(self, probe: Result | None) -> tuple[str | None, dict[str, str | None]]:
        """Its key and those of its metrics. Other people's code has none without a sound probe."""
        probe = probe if probe and probe.status is Status.OK else Result()
        key, metric_keys = self.key, dict(self.metric_keys)
        if not (self.is_ours(self.denoiser) and self.is_ours(self.noise)):
            key = joint_key(key, probe.details.get("digest"))
        for name, metric in self.metrics.items():
            if not self.is_ours(metric):
                score = probe.scores.get(name)
                metric_keys[name] = joint_key(
                    metric_keys[name], None if isinstance(score, str) else score
                )
        return key, metric_keys

    @cached_property
    def parcels(self) -> dict[str, bytes]:
        """The job, and then its training items, by keys under which a worker keeps them."""
        denoiser = replace(self.denoiser, train=None, tuning=None)
        names = {getattr(entry.component.target, "__module__", "") for entry in self.entries}
        try:
            with ExitStack() as stack:
                # The user's callables go as they stand in memory, which may not be as on disk.
                for module in filter(None, map(sys.modules.get, names)):
                    if not module.__spec__ or not is_library(module.__spec__):
                        cloudpickle.register_pickle_by_value(module)
                        stack.callback(cloudpickle.unregister_pickle_by_value, module)
                pickled = cloudpickle.dumps(replace(self, denoiser=denoiser, training=b""))
        except Exception as error:
            raise InputError(
                f"cannot send {' or '.join(e.name for e in self.entries if not e.is_built_in)} "
                f"to a worker ({error}); "
                "a callable can be named by its import path"
            ) from error
        return {self.id: pickled, self.training_key: self.training or pickle.dumps(None)}

    @cached_property
    def _noise_key(self) -> str | None:
        noise = self._key_of(self.noise) if self.noise else ""
        return joint_key(noise, self.protocol._replace(crop_border=0))

    def _key_of(self, entry: Entry) -> str | None:
        model = "model" in entry.asks_for and self.model_key
        # A copy of a project has the same code, but may read files of its own.
        return joint_key(entry.key, model, str(entry.component.folder))
