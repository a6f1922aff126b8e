"""Huber regression on the confidence's log-odds, by a line or by the data set's network."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pconflearn.confidence import DEFAULT_FLOOR
from pconflearn.core.logits import Floats, to_logit
from pconflearn.experiments.datasets.samples import Sample, Trial, features_of
from pconflearn.experiments.methods.base import Method
from pconflearn.experiments.methods.learners.network import Selecting
from pconflearn.experiments.methods.linear import with_intercept
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime

if TYPE_CHECKING:
    from torch import Tensor

# In log-odds: a larger error counts in proportion, not squared.
_DELTA = 1.0


def targets_of(sample: Sample) -> Floats:
    """A confidence of exactly 1 has no finite log-odds, and is read as 0.99."""
    logit = sample.confidence_logit
    return np.where(np.isposinf(logit), to_logit(1 - DEFAULT_FLOOR), logit)


def fit_line(sample: Sample) -> Model:
    from scipy.optimize import least_squares

    design, targets = with_intercept(features_of(sample.inputs)), targets_of(sample)
    start, *_ = np.linalg.lstsq(design, targets)
    found = least_squares(
        lambda line: design @ line - targets,
        start,
        lambda line: design.copy(),  # it rescales what it is given in place
        loss="huber",
        f_scale=_DELTA,
    )
    return Model({"coefficients": found.x})


class HuberNetwork(Selecting, Method):
    learners = ("network",)

    def row_weights(self, train: Sample) -> Floats:
        return np.ones(len(train.inputs))

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        from scipy.special import huber

        def weighted_targets(train: Sample) -> Floats:
            return np.stack([targets_of(train), self.row_weights(train)], axis=1)

        def loss_on(sample: Sample) -> Any:
            targets = targets_of(sample)
            return lambda scores: huber(_DELTA, scores - targets).mean(axis=-1)

        return self.fit_networks(trials, runtime, slope, weighted_targets, loss_on, loss_on)


def slope(outputs: "Tensor", inputs: "Tensor", targets: "Tensor") -> "Tensor":
    """A `Loss`. Each row's targets are its log-odds and its weight."""
    logits, weights = targets.unsqueeze(1).split(1, dim=3)
    return outputs.sub(logits).clamp_(-_DELTA, _DELTA).mul_(weights)
