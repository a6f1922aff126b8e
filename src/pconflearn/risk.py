"""The objectives, each as a pair of weights on the logistic loss.

Every objective here is a sum over rows of ``positive * l(g) + negative * l(-g)``, with
``l(z) = log(1 + exp(-z))``. Confidences travel as logits, because a probability near 1
rounds to exactly 1 and loses its ``(1 - r) / r``.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class RiskWeights(NamedTuple):
    """How much each row counts as a positive, and how much as a negative."""

    positive: Floats
    negative: Floats


def to_logit(confidence: ArrayLike) -> Floats:
    """The log-odds of a probability; infinite at 0 and 1."""
    probability = np.asarray(confidence, dtype=np.float64)
    with np.errstate(divide="ignore"):
        return np.log(probability) - np.log1p(-probability)


def to_confidence(logit: ArrayLike) -> Floats:
    """The inverse of `to_logit`, accurate in both tails."""
    # Not scipy.special.expit: importing SciPy would double the time of a small job.
    return np.exp(-np.logaddexp(0.0, -np.asarray(logit, dtype=np.float64)))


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


def logistic_risk(scores: ArrayLike, weights: RiskWeights) -> Floats:
    """The mean weighted logistic loss along the last axis."""
    g = np.asarray(scores, dtype=np.float64)
    losses = weights.positive * np.logaddexp(0.0, -g) + weights.negative * np.logaddexp(0.0, g)
    return np.mean(losses, axis=-1)


def zero_one_risk(scores: ArrayLike, weights: RiskWeights) -> Floats:
    """The mean weighted error along the last axis. A score above 0 means positive."""
    return np.mean(np.where(np.asarray(scores) > 0, weights.negative, weights.positive), axis=-1)
