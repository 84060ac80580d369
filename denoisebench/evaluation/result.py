"""How a case ended."""

from dataclasses import dataclass, field
from traceback import format_exception
from typing import Any

from denoisebench.api.arrays import FloatArray
from denoisebench.api.errors import BadArray, InputError, RemoteError, Skip, Status
from denoisebench.components.component import Component

_MAX_MESSAGE = 500


@dataclass(slots=True)
class Result:
    """What came of one method on one sample."""

    status: Status = Status.OK
    message: str = ""
    traceback: str = ""
    error: BaseException | None = None
    """What was raised, for a caller in the same process."""
    estimate: FloatArray | None = None
    scores: dict[str, float | str] = field(default_factory=dict)
    """By metric: a score, or the reason that there is none."""
    details: dict[str, Any] = field(default_factory=dict)
    """What else is known, in JSON terms, so that the cache can keep it whole.

    `evaluate` gives `seconds`, and an approximation's `excess`. A worker adds the rest, which
    `execute/worker/work.py` lists.
    """
    preview: FloatArray | None = None
    """One crop of the clean data, the noisy data and the estimate, stacked, for the report."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Without `error`, whose type another process may not be able to import."""
        return Result, (
            self.status,
            self.message,
            self.traceback,
            None,
            self.estimate,
            self.scores,
            self.details,
            self.preview,
        )

    @classmethod
    def of_error(cls, error: BaseException, culprit: Component) -> "Result":
        """The result of a case in which a component raised an exception."""
        if isinstance(error, Skip):
            return cls(Status.SKIPPED, str(error), error=error)
        blame = "" if culprit.kind == "denoiser" else f"the {culprit.kind} {culprit.name}: "
        kind = (
            ""
            if isinstance(error, InputError | BadArray | RemoteError)
            else f"{type(error).__name__}: "
        )
        message = " ".join(f"{blame}{kind}{error}".split())[:_MAX_MESSAGE]
        status = error.status if isinstance(error, RemoteError) else Status.FAILED
        return cls(status, message, "".join(format_exception(error)), error)

    def or_raise(self) -> FloatArray:
        """The estimate, or else the exception that there was instead."""
        if self.error is not None:
            raise self.error
        assert self.estimate is not None
        return self.estimate
