"""Results as the cache keeps them: a JSON record each, with arrays beside it."""

from collections.abc import Mapping, Sequence
from functools import cache

from denoisebench.api.errors import BROKEN, Status
from denoisebench.cache.keys import key_of, stamp_of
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
            if all(self._stamp_of(path) == old for path, old in details.get("reads", {}).items())
        }

    def keep(
        self, key: str | None, result: Result, scores: Mapping[str, float | str], view: object = ""
    ) -> None:
        """Store a result and its arrays, unless it is a failure. A preview also depends on `view`."""
        if result.details.get("is_mismatched"):
            self.store.abandon("the cluster's code or libraries differ from this machine's")
        if key is None or result.status in BROKEN:
            return
        if "reads" in result.details:  # Arrays made from other files may still be in the store.
            result.details.setdefault("first_reads", key_of(result.details["reads"]))
        self.store.put_record(key, [result.status, result.message, scores, result.details])
        if result.estimate is not None:
            self.store.put_array(array_key(key, result), result.estimate)
        if result.preview is not None:
            self.store.put_array(array_key(key, result, view), result.preview)


def array_key(key: str | None, result: Result, view: object = "") -> str:
    """The key of a result's estimate or, with `view`, of something made from that."""
    return f"{key}{result.details.get('first_reads', '')}{view}"
