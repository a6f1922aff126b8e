"""Choosing the epoch and the weight decay, on validation data alone."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

from pconflearn.risk import RiskWeights, logistic_risk, zero_one_risk

Rank = tuple[float, ...]


class Choice(NamedTuple):
    candidate: int
    ties: int


def rank_epoch(weights: RiskWeights, tie_break: str, epoch: int, scores: ArrayLike) -> Rank:
    """The zero-one form of the objective, then the tie-break. Lower is better."""
    error = float(zero_one_risk(scores, weights))
    if tie_break == "loss":
        return error, float(logistic_risk(scores, weights))
    return error, {"first": epoch, "last": -epoch}[tie_break]


def choose(candidates: Sequence[Sequence[Rank]]) -> Choice | None:
    """From each weight decay's ranked epochs, the best weight decay; the first of equals.

    `ties` counts the epochs, of any weight decay, with the lowest error, the chosen one included.
    """
    ranked = [(rank, index) for index, ranks in enumerate(candidates) for rank in ranks]
    if not ranked:
        return None
    best, candidate = min(ranked)
    return Choice(candidate, ties=sum(rank[0] == best[0] for rank, _ in ranked))
