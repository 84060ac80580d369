"""A job, which is one denoiser on one source, and its cases."""

import pickle
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import cloudpickle

from denoisebench.api.errors import InputError
from denoisebench.cache.keys import joint_key
from denoisebench.components.origins import is_library
from denoisebench.evaluation.result import Result
from denoisebench.evaluation.sample import Coordinates, Protocol
from denoisebench.suite.entry import Entry


@dataclass(frozen=True, eq=False)
class Job:
    """All that the cases of one denoiser on one source share. A worker is sent it once."""

    source: str
    denoiser: Entry
    noise: Entry | None
    metrics: Mapping[str, Entry]
    protocol: Protocol
    model: object
    model_key: str | None
    training: bytes = b""
    """The items to fit on, pickled."""
    training_key: str = ""
    skip: str = ""
    """Why none of its cases can run, if that is known already."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def entries(self) -> Iterator[Entry]:
        """Its denoiser, its noise and its metrics."""
        return filter(None, (self.denoiser, self.noise, *self.metrics.values()))

    @cached_property
    def files(self) -> set[str]:
        """The files that its key covers."""
        return {path for e in self.entries for path in (*e.fingerprint.code, *e.fingerprint.named)}

    @cached_property
    def key(self) -> str | None:
        """Covers all that makes an estimate, but for the sample and the tuned parameters."""
        noise = self._key_of(self.noise) if self.noise else ""
        rules = self.protocol.blind, self.protocol.clip_noisy
        return joint_key(self._key_of(self.denoiser), noise, self.training_key, rules)

    @cached_property
    def metric_keys(self) -> dict[str, str | None]:
        """For each metric, what makes its score of an estimate."""
        return {n: joint_key(self._key_of(m), self.protocol) for n, m in self.metrics.items()}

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
                f"cannot send {denoiser.name} or the model of {self.source} to a worker ({error}); "
                "a model must be picklable, and a callable can be named by its import path"
            ) from error
        return {self.id: pickled, self.training_key: self.training or pickle.dumps(None)}

    def _key_of(self, entry: Entry) -> str | None:
        model = entry.component.asks_for("model") and self.model_key
        # A copy of a project has the same code, but may read files of its own.
        return joint_key(entry.key, model, str(entry.component.folder))


class Choice(NamedTuple):
    """The parameters that some cases of a job run with."""

    text: str
    """Those that the suite or tuning set, as JSON."""
    tuned: Mapping[str, Any] = {}
    key: str | None = ""
    bounds: Mapping[str, str] = {}
    """The parameters whose best value is the `lower` or the `upper` end of their range."""
    note: str = ""
    failure: Result | None = None
    """How the cases end without running, if nothing could be chosen."""


@dataclass(slots=True)
class Case:
    """One method on one sample: a row of the results, on its way there."""

    row: int
    job: Job
    at: Coordinates
    choice: Choice
    key: str | None = None
    reused: bool = False
