"""How well a model's scores tell the test rows apart, each in percent."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Scores(NamedTuple):
    accuracy: float
    balanced_accuracy: float
    auc: float
    # The rows that are called positive. Near 0 or 100, the predictor is nearly constant.
    positive_rate: float


def score(scores: NDArray[Any], is_positive: NDArray[np.bool_]) -> Scores:
    """By NumPy alone, as importing scikit-learn would take longer than most evaluations."""
    called = scores > 0
    is_right = called == is_positive
    positives, negatives = scores[is_positive], np.sort(scores[~is_positive])
    # A tie between a positive and a negative counts half.
    beaten = sum(np.searchsorted(negatives, positives, side).sum() for side in ("left", "right"))
    return Scores(
        100 * int(is_right.sum()) / len(scores),
        round(50 * float(is_right[is_positive].mean() + is_right[~is_positive].mean()), 4),
        round(50 * int(beaten) / (len(positives) * len(negatives)), 4),
        round(100 * float(called.mean()), 4),
    )
