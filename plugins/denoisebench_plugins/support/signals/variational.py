"""What `tv`, `log` and `lmmse` share: the types of their parameters, and their operator."""

from functools import lru_cache
from typing import Annotated, Literal

from pydantic import Field

from denoisebench import Skip
from denoisebench_plugins.models.sparse.operators import Coefficients, Operator

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
OperatorChoice = Literal["source"] | Coefficients

_operator = lru_cache(Operator)


def chosen_operator(choice: OperatorChoice, model: object) -> Operator:
    """The operator that a parameter names, which may be the source's own."""
    if not isinstance(choice, str):
        return _operator(tuple(choice))
    operator = getattr(model, "operator", None)
    if not isinstance(operator, Operator):
        raise Skip("`operator: source` needs a source that has a differential operator")
    return operator
