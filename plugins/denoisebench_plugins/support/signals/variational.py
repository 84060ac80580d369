"""What `tv`, `log` and `lmmse` share: the types of their parameters, and their operator."""

from functools import lru_cache
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from denoisebench import FloatArray, Skip
from denoisebench_plugins.models.sparse.levy import LevyProcess
from denoisebench_plugins.models.sparse.operators import Coefficients, Operator
from denoisebench_plugins.support.signals.risk import Solver

Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
OperatorChoice = Literal["source"] | Coefficients

_operator = lru_cache(Operator)


def chosen_filter(choice: OperatorChoice, model: object) -> FloatArray:
    """The filter d of the operator that a parameter names, which may be the source's own."""
    if not isinstance(choice, str):
        return _operator(tuple(choice)).filter
    if isinstance(model, LevyProcess):
        return model.filter
    operator = getattr(model, "operator", None)
    if not isinstance(operator, Operator):
        raise Skip("`operator: source` needs a source that has a differential operator")
    return operator.filter


def starting_from_rest(solve: Solver, d: FloatArray) -> Solver:
    """The solver that also penalises the first sample, as an increment from zero.

    The solution for a signal that is mirrored, with its sign changed, about a sample of zero is
    mirrored likewise. So it is zero there, and each half solves that problem.
    """
    if d.tolist() != [1, -1]:
        raise Skip("`from_rest` applies only to the operator D")
    return lambda y, weight: solve(np.concatenate([-y[::-1], [0.0], y]), weight)[y.size + 1 :]
