"""Confidences as log-odds. A probability near 1 rounds to exactly 1, and loses its (1 - r) / r."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def to_logit(confidence: ArrayLike) -> Floats:
    """The log-odds of a probability; infinite at 0 and 1."""
    probability = np.asarray(confidence, dtype=np.float64)
    with np.errstate(divide="ignore"):
        return np.log(probability) - np.log1p(-probability)


def to_confidence(logit: ArrayLike) -> Floats:
    """The inverse of `to_logit`, accurate in both tails."""
    # Not scipy.special.expit: importing SciPy would double the time of a small job.
    return np.exp(-np.logaddexp(0.0, -np.asarray(logit, dtype=np.float64)))
