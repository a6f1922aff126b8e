"""A row's score is the positives' density there, plus a linear trend. Each has a spread of 1.

It is for a backbone's features, whose direction says more than their length. The kernel, and the
equal weight of the two parts, were chosen on held-out images with human votes.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.confidence import miss_rate_threshold
from pconflearn.core.logits import Floats
from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.experiments.datasets.samples import Sample, Trial, features_of
from pconflearn.experiments.methods.base import Method
from pconflearn.experiments.methods.learners.logistic import fit_each
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime

# At the median distance between training rows, the kernel is exp(-this).
_SHARPNESS = 16
_FOLDS = 5


class DensityModel(Method):
    learners = ("logistic",)

    miss_rate: float

    @abstractmethod
    def trend(self, rows: Floats, logits: Floats) -> Floats:
        """Its slopes, at any scale, from the confidences' log-odds."""

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        return fit_each(trials, self._fit_one)

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> Floats:
        density, trend = _scores(model.arrays, _directions(inputs))
        return np.asarray(density / model.arrays["spread"] + trend - model.arrays["threshold"])

    def _fit_one(self, sample: Sample) -> Model:
        rows, logits = _directions(sample.inputs), sample.confidence_logit
        # Held-out scores, since each training row is its own nearest.
        folds = (np.arange(len(rows)) % _FOLDS == fold for fold in range(_FOLDS))
        held_out = [_scores(self._parts(rows[~out], logits[~out]), rows[out]) for out in folds]
        density, trend = np.concatenate(held_out, axis=1)
        threshold = miss_rate_threshold(density / density.std() + trend, self.miss_rate)
        levels = {"spread": np.array([density.std()]), "threshold": np.array([threshold])}
        return Model(self._parts(rows, logits) | levels)

    def _parts(self, rows: Floats, logits: Floats) -> Arrays:
        centre, slopes = rows.mean(axis=0), self.trend(rows, logits)
        # Distances are Mahalanobis's, by the rows' covariance plus their mean variance.
        _, spreads, axes = np.linalg.svd(rows - centre, full_matrices=False)
        relative_variances = spreads**2 * rows.shape[1] / np.sum(spreads**2)
        parts = {"centre": centre, "axes": axes, "gains": (1 + relative_variances) ** -0.5}
        placed = _whitened(parts, rows)
        rate = np.array([_SHARPNESS / np.median(_squared_distances(placed, placed))])
        return parts | {
            "rows": placed,
            "rate": rate,
            "slopes": slopes / (np.std(rows @ slopes) or 1),
        }


def _scores(parts: Arrays, rows: Floats) -> tuple[Floats, Floats]:
    from scipy.special import logsumexp

    distances = _squared_distances(_whitened(parts, rows), parts["rows"])
    log_density = logsumexp(-parts["rate"] * distances, axis=1) - np.log(len(parts["rows"]))
    return log_density, (rows - parts["centre"]) @ parts["slopes"]


def _directions(inputs: NDArray[Any]) -> Floats:
    rows = features_of(inputs)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def _whitened(parts: Arrays, rows: Floats) -> Floats:
    axes = parts["axes"]
    return np.asarray(rows + (rows @ axes.T * (parts["gains"] - 1)) @ axes)


def _squared_distances(rows: Floats, others: Floats) -> Floats:
    from sklearn.metrics.pairwise import euclidean_distances

    return np.asarray(euclidean_distances(rows, others, squared=True))
