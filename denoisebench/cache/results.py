"""Results as the cache keeps them: a JSON record each, with arrays beside it."""

from collections.abc import Mapping, Sequence
from functools import cache

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import BROKEN, Status
from denoisebench.cache.keys import Stamps, key_of, stamp_of
from denoisebench.cache.store import Store
from denoisebench.evaluation.result import Result


class ResultCache:
    """Finds and keeps results by key. Each score has a key of its own, so metrics can be added."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._stamp_of = cache(stamp_of)

    def find(self, keys: Sequence[str | None]) -> dict[str | None, Result]:
        """The results, with scores by their keys, less any that read a file which has changed."""
        return {
            key: Result(Status(status), message, scores=scores, details=details)
            for key, (status, message, scores, details) in self.store.records(
                list(filter(None, keys))
            ).items()
            if "reads" not in details or self._are_unchanged(details["reads"])
        }

    def _are_unchanged(self, files: Stamps) -> bool:
        return all(self._stamp_of(path) == stamp for path, stamp in files.items())

    def estimate(self, key: str | None, found: Result, shape: Sequence[int]) -> FloatArray | None:
        """The estimate of a result that was found, if it is still there."""
        return (
            self.store.array(_array_key(key, found, "estimate"), shape) if found.details else None
        )

    def preview(self, key: str | None, found: Result, crop: str) -> FloatArray | None:
        """The preview of a result that was found, if it had one and was asked for this crop."""
        if found.details.get("preview_crop") != crop:
            return None
        shape = found.details.get("preview_shape")
        return self.store.array(_array_key(key, found, "preview"), shape) if shape else None

    def keep(self, key: str | None, result: Result, scores: Mapping[str, float | str]) -> None:
        """Store a result and its arrays, unless it is a failure."""
        if result.details.get("is_mismatched"):
            self.store.abandon("the cluster's code or libraries differ from this machine's")
        if key is None or result.status in BROKEN:
            return
        if "reads" in result.details:  # Arrays made from other files may still be in the store.
            result.details.setdefault("first_reads", key_of(result.details["reads"]))
        self.store.put_record(key, [result.status, result.message, scores, result.details])
        if result.estimate is not None and "is_only_saved" not in result.details:
            self.store.put_array(_array_key(key, result, "estimate"), result.estimate)
        if result.preview is not None:
            self.store.put_array(_array_key(key, result, "preview"), result.preview)


def _array_key(key: str | None, result: Result, name: str) -> str:
    crop = result.details.get("preview_crop", "") if name == "preview" else ""
    return f"{key}{result.details.get('first_reads', '')}{name}{crop}"
