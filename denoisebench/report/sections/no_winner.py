"""Saying why estimated scores name no winner."""

import numpy as np

from denoisebench.analysis.scores import Scores
from denoisebench.api.text import listed
from denoisebench.report.sections import wording
from denoisebench.risk.risk import TOO_FEW_SAMPLES


def no_winner(scores: Scores) -> str | None:
    """Why the estimates name no winner, if they do not."""
    standing = scores.ranking
    if standing.risks is None:
        return None
    if not standing.scored_items:
        if not scores.risk_estimates:  # Every case failed or was skipped.
            return None
        return f"The data supports no ranking: {_why_empty(scores)}"
    if standing.is_unsupported:
        return (
            "The data supports no ranking: some estimated errors are far below zero, so the noise "
            "is weaker than its model says. Give a second capture, or a lower σ."
        )
    if standing.tied.any():
        tied = np.flatnonzero(standing.tied).tolist()
        names = [wording.method_name(scores.methods[at]) for at in tied]
        return f"There is no winner: the estimates cannot tell {listed(names)} apart."
    return None


def _why_empty(scores: Scores) -> str:
    """Why the ranking metric has no score at all, and what may help."""
    first, *others = scores.risk_estimates.values()
    if not all("reason" in each for each in (first, *others)):
        usable = [name for name, each in scores.standings.items() if each.scored_items]
        return (
            f"{scores.ranking.metric.name} is empty, as the notes explain. The first metric ranks, "
            f"so put {usable[0] if usable else 'one that can be estimated'} first."
        )
    may_help = first["captures"] == 1 and first["reason"] != TOO_FEW_SAMPLES
    advice = " A second capture, or a known σ, may settle it." if may_help else ""
    return f"{first['reason']}.{advice}"
