"""Saying why estimated scores name no winner."""

import numpy as np

from denoisebench.analysis.scores import Scores
from denoisebench.report.sections import wording


def no_winner(scores: Scores) -> str | None:
    """Why the estimates name no winner, if they do not."""
    standing = scores.ranking
    if standing.risks is None:
        return None
    if not standing.scored_items:
        reasons = [
            stored["reason"] for stored in scores.risk_estimates.values() if "reason" in stored
        ]
        why = reasons[0] if reasons else f"{standing.metric.name} is empty, as the notes explain"
        advice = " A second capture, or a known σ, may settle it." * bool(reasons)
        advice *= all(each["captures"] == 1 for each in scores.risk_estimates.values())
        return f"The data supports no ranking: {why}.{advice}" if scores.risk_estimates else None
    if standing.is_unsupported:
        return (
            "The data supports no ranking: some estimated errors are far below zero, so the noise "
            "is weaker than its model says. Give a second capture, or a lower σ."
        )
    if standing.tied.any():
        names = (
            wording.method_name(scores.methods[at]) for at in np.flatnonzero(standing.tied).tolist()
        )
        return f"There is no winner: the estimates cannot tell {wording.listed(names)} apart."
    return None
