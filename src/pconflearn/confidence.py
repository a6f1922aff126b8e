"""Checking confidences, correcting them, and what they imply about the unseen negatives."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from pconflearn.errors import InvalidValueError
from pconflearn.logits import Floats, to_logit
from pconflearn.risk import RiskWeights, pconf_weights

DEFAULT_FLOOR = 0.01
NOT_LABELS = (
    "A label says whether a row is positive. Here every row is positive, and its confidence says "
    "how likely a row like it is to be positive, such as 0.8. If you do have rows of both classes, "
    "use an ordinary classifier"
)
# Past these, a power of a confidence is 1, or under any floor, to within rounding.
_LOG_EXPONENT_RANGE = (-25.0, 40.0)


def check_fraction(name: str, value: object) -> None:
    if not (isinstance(value, Real) and 0 < float(value) < 1):
        raise InvalidValueError(f"{name} must be above 0 and below 1, not {value!r}")


def looks_like_labels(values: Floats) -> bool:
    low = values.min()
    return bool(low in (0, -1) and ((values == low) | (values == 1)).all())


def check_confidence(confidence: ArrayLike) -> Floats:
    try:
        values = np.asarray(confidence, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidValueError(f"confidences must be numbers from 0 to 1 ({error})") from error
    if len(values) and looks_like_labels(values):
        raise InvalidValueError(f"the confidences look like class labels. {NOT_LABELS}")
    outside = np.flatnonzero(~((values >= 0) & (values <= 1)))
    if len(outside):
        raise InvalidValueError(
            f"confidence {values[outside[0]]:g} at position {outside[0]} is not from 0 to 1: "
            "leave out rows that have none, and turn percentages or survey points into "
            "probabilities"
        )
    return values


def from_scale(points: Floats, lowest: int, highest: int) -> Floats:
    """Each point of the scale stands for an equal slice of 0 to 1, and maps to its middle."""
    return (points - lowest + 0.5) / (highest - lowest + 1)


def corrected_weights(confidence: Floats, floor: float, exponent: float = 1.0) -> RiskWeights:
    """The Pconf weights of `confidence ** exponent`, floored before the power and after it."""
    return pconf_weights(to_logit(np.maximum(np.maximum(confidence, floor) ** exponent, floor)))


def implied_share(weights: RiskWeights) -> float:
    """The share of positives: over the positives, (1 - r) / r averages p(neg) / p(pos)."""
    return float(weights.positive.sum() / (weights.positive.sum() + weights.negative.sum()))


def effective_negatives(weights: RiskWeights) -> float:
    """How many equally weighted negatives would be as informative (Kish's sample size)."""
    squares = float(np.square(weights.negative).sum())
    return float(weights.negative.sum()) ** 2 / squares if squares else 0.0


def bayes_error(weights: RiskWeights, share: float) -> float:
    """The lowest error of any classifier, from positives alone (Ishida et al., ICLR 2023)."""
    return share * float(np.minimum(weights.positive, weights.negative).mean())


def share_exponent(confidence: Floats, floor: float, share: float) -> float:
    """The power of the confidences at which they imply this share of positives."""
    from scipy.optimize import brentq

    def excess(log_exponent: float) -> float:
        return implied_share(corrected_weights(confidence, floor, np.exp(log_exponent))) - share

    most, least = map(excess, _LOG_EXPONENT_RANGE)
    if least > 0 or most < 0:
        raise InvalidValueError(
            f"a positive share of {share:g} cannot be met: with a floor of {floor:g}, and "
            f"{np.mean(confidence == 1):.1%} of the confidences exactly 1, a correction can only "
            f"reach {least + share:.3g} to {most + share:.3g}. Check the share, lower the floor, "
            "or give a miss rate instead"
        )
    return float(np.exp(brentq(excess, *_LOG_EXPONENT_RANGE, xtol=1e-10)))


def miss_rate_threshold(scores: Floats, miss_rate: float) -> float:
    """A threshold with that share of the positives' scores under it, or fewer where they tie."""
    ordered = np.sort(scores)
    if miss_rate >= 1:
        return float(ordered[-1])
    lowest_kept = ordered[int(miss_rate * len(ordered))]
    missed = ordered[ordered < lowest_kept]
    return float((missed[-1] + lowest_kept) / 2 if len(missed) else lowest_kept - 1e-6)
