"""How unsure a linear model is of a row's score. It grows with the distance from the positives.

Confidences on positives say nothing of the negatives that look like no positive. Where those are
many, a score less its standard error is a far better guide than the score.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from pconflearn.core.logits import Floats, to_confidence
from pconflearn.core.risk import RiskWeights
from pconflearn.estimator.logistic import Features, chunks, standardise

# Where distance alone ranks the rows, the share of positives to give up for each unit of the
# negatives' share: a tenth at even odds. Chosen on held-out images with human votes.
_ONE_CLASS_MISS_RATE = 0.2


class Caution(NamedTuple):
    centre: Floats
    # The standard error of each slope, in its feature's own units.
    slope_errors: Floats

    def score_errors(self, features: Features) -> Floats:
        variances = np.square(self.slope_errors)
        if sparse.issparse(features):
            pull = variances * self.centre
            squares = features.power(2) @ variances - 2 * (features @ pull) + self.centre @ pull
        else:
            squares = np.concatenate(
                [np.square(chunk - self.centre) @ variances for chunk in chunks(features)]
            )
        return np.asarray(np.sqrt(np.maximum(squares, 0)))


def estimate_caution(
    features: Features, weights: RiskWeights, scores: Floats, inverse_strength: float
) -> Caution:
    """By Laplace's approximation, taking the standardised slopes to be independent and alike."""
    chance = to_confidence(scores)
    curvature = (weights.positive + weights.negative) @ (chance * (1 - chance))
    centre, gains = standardise(features)
    return Caution(centre, gains / np.sqrt(curvature + 1 / inverse_strength))


def cautious_miss_rate(
    scores: Floats, errors: Floats, positive_share: float, sample_weight: Floats | None = None
) -> float:
    """How many positives to call negative, from their held-out scores and those scores' errors.

    As many as the scores alone would, to the extent that the scores decide the ranking.
    """
    spread = np.std(scores) + np.std(errors)
    by_errors = np.std(errors) / spread if spread else 0.0
    one_class = _ONE_CLASS_MISS_RATE * (1 - positive_share)
    by_scores = np.average(scores <= 0, weights=sample_weight)
    return float((1 - by_errors) * by_scores + by_errors * one_class)
