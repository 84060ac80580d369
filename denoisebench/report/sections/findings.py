"""The answer that a report opens on: who wins, by how much, and whether it is beyond noise."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from denoisebench.analysis.expectations import ExpectedValue
from denoisebench.analysis.scores import Scores
from denoisebench.analysis.standing import NEGLIGIBLE_DB
from denoisebench.analysis.statistics import Average, Basis
from denoisebench.api.arrays import Mask
from denoisebench.api.text import listed, significant
from denoisebench.report.document import Statement
from denoisebench.report.sections.legends import better_quoted_note
from denoisebench.report.sections.no_winner import no_winner
from denoisebench.report.sections.wording import (
    counts,
    level_of,
    margin,
    method_name,
    metric_title,
    score,
    span,
    title,
)

_MOST_WINNERS = 4


def finding(scores: Scores, quoted: Sequence[ExpectedValue]) -> Statement:
    """Who wins on one source, at which levels, how surely, and whether any is quoted as better."""
    sentences = [
        no_winner(scores) or _winners(scores),
        *_passed_over(scores),
        *better_quoted_note(scores, scores.ranking, quoted),
    ]
    return Statement(" ".join(sentences), lead=title(scores))


def _passed_over(scores: Scores) -> list[str]:
    """A sentence, if a method might have won but for the cases that it lacks."""
    methods = np.flatnonzero(scores.ranking.partial.any(axis=1)).tolist()
    text = f"Not ranked, for lack of cases that others have: {_names(scores, methods)}."
    return [text] if methods else []


def _winners(scores: Scores) -> str:
    standing = scores.ranking
    contested, close = standing.best.any(axis=0), standing.tied.any(axis=0)
    # Where some wins are clear, the ones that noise decides are not worth announcing.
    clear = contested & ~close
    wins = defaultdict(list)
    for level in np.flatnonzero(clear if clear.any() else contested).tolist():
        wins[tuple(np.flatnonzero(standing.best[:, level]).tolist())].append(level)
    if len(wins) > 1 and not clear.any():
        names = _names(scores, [method for winners in wins for method in winners])
        metric = metric_title(standing.metric)
        return f"{names} take turns for the best {metric}, always within noise."
    foremost = sorted(wins, key=lambda winners: -len(wins[winners]))
    sentences = [_win(scores, each, wins[each]) for each in foremost[:_MOST_WINNERS]]
    if len(wins) > _MOST_WINNERS:
        sentences.append("Others win at further levels.")
    if clear.any() and close.any():
        where = _where(scores, np.flatnonzero(close).tolist())
        sentences.append(f"The best scores are tied {where}.")
    if (infinite := _decided_by_infinity(scores)).size:
        sentences.append(
            f"Beware: {_where(scores, infinite.tolist())}, an infinite score decides the "
            "best average, whatever the other cases score."
        )
    return " ".join(sentences) or _uncontested(scores)


def _decided_by_infinity(scores: Scores) -> NDArray[np.intp]:
    """The levels at which a winner's average is infinite, though not all of its scores are."""
    standing = scores.ranking
    has_finite = np.isfinite(standing.cases).any(axis=(-1, -2))
    infinite = standing.best & np.isinf(standing.average.value) & has_finite
    return np.flatnonzero(infinite.any(axis=0))


def _uncontested(scores: Scores) -> str:
    standing = scores.ranking
    if not standing.ranked.any():
        return "No denoiser can be ranked."
    names = _names(scores, np.flatnonzero(standing.ranked.any(axis=1)).tolist())
    values = standing.average.value[standing.ranked]
    extent = span([score(value, standing.metric.unit) for value in (values.min(), values.max())])
    amount = f"{extent} {standing.metric.unit}".strip()
    metric = metric_title(standing.metric)
    return f"{names} scores {amount} in {metric}, with no other denoiser to rank."


def _win(scores: Scores, winners: Sequence[int], levels: Sequence[int]) -> str:
    standing, metric = scores.ranking, scores.ranking.metric
    verb = "has" if len(winners) == 1 else "share"
    claim = f"{_names(scores, winners)} {verb} the best {metric_title(metric)}"
    if len(scores.levels) > 1:
        claim += f" {_where(scores, levels)}"
    contested = [level for level in levels if standing.ranked[:, level].sum() > len(winners)]
    if not contested:
        return f"{claim}."

    seconds = standing.order[len(winners), contested]
    lead = standing.leads.average[seconds, contested]
    extent = span([margin(value, metric.unit) for value in (lead.value.min(), lead.value.max())])
    amount = f"{extent} {metric.unit}".strip()
    # An interval that clears zero would belie a tie that is with another rival, or is negligible.
    is_telling = lead.low[0] <= 0 or not standing.tied[:, contested].any()
    if len(contested) == 1 and np.isfinite(lead.low[0]) and is_telling:
        ends = span([margin(end[0], metric.unit) for end in (lead.low, lead.high)])
        amount += f" ({_percent(standing.leads.confidence[contested[0]])} interval {ends})"
    if standing.averager.average == "median":  # It need not be the difference of the medians.
        amount = f"a median of {amount}"
    rivals = _names(scores, seconds.tolist(), joint="or")
    rival = rivals if len(set(seconds)) == 1 else f"the runner-up ({rivals})"
    return f"{claim}, ahead of {rival} by {amount}. {_test(scores, contested, lead)}"


def _test(scores: Scores, levels: Sequence[int], lead: Average) -> str:
    standing = scores.ranking
    tied, lows = standing.tied[:, levels], standing.leads.average.low[:, levels]
    if (is_unbeaten := tied & (lows <= 0)).any():
        ties = _ties(scores, is_unbeaten, levels)
        return f"The lead is within noise: a paired test ties it {ties}."
    if tied.any():
        return f"A lead of under {NEGLIGIBLE_DB} dB counts as a tie."
    if standing.averager.basis is Basis.NOTHING:
        return "There are too few cases to tell whether that is beyond noise."
    if np.isnan(lead.low).any():
        return "Infinite or missing scores leave the lead untested."
    items = standing.covered[list(levels)].sum(axis=1)
    if standing.averager.basis is Basis.NOISE:
        these = "this one item" if items.max() == 1 else f"these {counts(items, 'item')}"
        return f"The lead is beyond noise on {these}."
    if items.min() < len(scores.items):
        return f"The lead is beyond noise, over {counts(items)} of the {len(scores.items):,} items."
    return "The lead is beyond noise."


def _ties(scores: Scores, is_tied: Mask, levels: Sequence[int]) -> str:
    """As in "with a, and at σ = 5 with b". `is_tied` is by method, and by each of these levels."""
    always = np.flatnonzero(is_tied.all(axis=1)).tolist()
    parts = [f"with {_names(scores, always)}"] if always else []
    if sometimes := np.flatnonzero(is_tied.any(axis=1) & ~is_tied.all(axis=1)).tolist():
        where = [levels[at] for at in np.flatnonzero(is_tied[sometimes].any(axis=0)).tolist()]
        place = _where(scores, where) if len(where) < len(levels) else "at some levels"
        parts.append(f"{place} with {_names(scores, sometimes)}")
    return ", and ".join(parts)


def _percent(confidence: float) -> str:
    """As in 95% or 99.3%: what it lacks of 100 has one digit."""
    lacking = significant(100 * (1 - confidence), 1)
    return f"{100 - lacking:.10g}%"


def _where(scores: Scores, levels: Sequence[int]) -> str:
    if len(levels) == len(scores.levels):
        return "at every noise level"
    return "at " + level_of(scores, *(scores.levels[i] for i in levels))


def _names(scores: Scores, methods: Sequence[int], *, joint: str = "and") -> str:
    return listed((method_name(scores.methods[index]) for index in methods), most=4, joint=joint)
