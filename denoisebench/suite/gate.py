"""A suite's `gate:` section: how much worse than its baseline a run may be."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from denoisebench.suite.fields import BaseSection


def _one_message(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValueError:
        raise ValueError(
            f"expected a number from 0 up, or a percentage such as 0.5%, not {value!r}"
        ) from None


Allowance = Annotated[
    Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
    | Annotated[str, Field(pattern=r"^[0-9]{1,6}(\.[0-9]+)?%$")],
    WrapValidator(_one_message),
]
"""A loss in the metric's own unit or, as in `"0.5%"`, as a share of the baseline's score."""


class Tolerance(BaseSection):
    """The loss that still passes: a number in the metric's unit, or a percentage such as `0.5%`."""

    metric: str | None = None
    """The metric that this applies to; by default, all of them."""
    denoiser: str | None = None
    """A label, with or without its swept values; by default, every denoiser."""
    case: Allowance | None = None
    """For any one case."""
    mean: Allowance | None = None
    """For a denoiser's mean on one source at one level; by default, the same as `case`."""

    @model_validator(mode="after")
    def _check_given(self) -> Self:
        if self.case is None and self.mean is None:
            raise ValueError("give `case`, `mean` or both")
        return self


class Gate(BaseSection):
    """How `run --baseline` and `compare` judge this suite's runs."""

    tolerances: list[Tolerance] = []
    """Where several apply, one that names the denoiser wins, then one that names the metric."""
    slowdown: float | None = Field(default=None, gt=1, allow_inf_nan=False)
    """Fail if a denoiser takes more than this many times as long. By default, time is not gated."""
