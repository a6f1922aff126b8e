"""The objectives, each as a pair of weights on the logistic loss.

Every objective here is a sum over rows of ``positive * l(g) + negative * l(-g)``, with
``l(z) = log(1 + exp(-z))``.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pconflearn.core.logits import Floats, to_confidence


class RiskWeights(NamedTuple):
    """How much each row counts as a positive, and how much as a negative."""

    positive: Floats
    negative: Floats

    def times(self, factors: Floats) -> "RiskWeights":
        return RiskWeights(self.positive * factors, self.negative * factors)


def pconf_weights(logit: ArrayLike) -> RiskWeights:
    """Weights 1 and (1 - r) / r: times the class prior, an unbiased estimate of the risk."""
    odds_against = np.exp(-np.asarray(logit, dtype=np.float64))
    return RiskWeights(np.ones_like(odds_against), odds_against)


def naive_weights(logit: ArrayLike) -> RiskWeights:
    """Weights r and 1 - r, which are biased when the rows are all positive."""
    return RiskWeights(to_confidence(logit), to_confidence(np.negative(logit)))


def label_weights(is_positive: ArrayLike) -> RiskWeights:
    """The weights of ordinary supervised learning."""
    positive = np.asarray(is_positive, dtype=np.float64)
    return RiskWeights(positive, 1.0 - positive)


def balanced_weights(is_positive: ArrayLike) -> RiskWeights:
    """The same at equal priors: each class counts for half, however many rows it has."""
    positive, negative = label_weights(is_positive)
    half = len(positive) / 2
    return RiskWeights(*(rows * (half / max(rows.sum(), 1)) for rows in (positive, negative)))


def pu_weights(positives: int, unlabelled: int, prior: float) -> RiskWeights:
    """For that many positives and then unlabelled rows: an unbiased estimate of the risk."""
    is_positive = np.arange(positives + unlabelled) < positives
    positive = is_positive * prior * len(is_positive) / positives
    return RiskWeights(positive, ~is_positive * len(is_positive) / unlabelled - positive)


def logistic_risk(scores: ArrayLike, weights: RiskWeights) -> Floats:
    """The mean weighted logistic loss along the last axis."""
    g = np.asarray(scores, dtype=np.float64)
    # Several times quicker than two calls of `np.logaddexp`, which is not vectorised.
    shared = np.log1p(np.exp(-np.abs(g)))
    as_positive, as_negative = shared + np.maximum(-g, 0.0), shared + np.maximum(g, 0.0)
    if np.isinf(g).any():  # a side with no weight costs nothing, but 0 * inf is NaN
        as_positive = np.where(weights.positive == 0, 0.0, as_positive)
        as_negative = np.where(weights.negative == 0, 0.0, as_negative)
    losses = weights.positive * as_positive + weights.negative * as_negative
    return np.asarray(losses.mean(axis=-1))


def zero_one_risk(scores: ArrayLike, weights: RiskWeights) -> Floats:
    """The mean weighted error along the last axis. A score above 0 means positive."""
    errors = np.where(np.asarray(scores) > 0, weights.negative, weights.positive)
    return np.asarray(errors.mean(axis=-1))
