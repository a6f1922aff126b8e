"""g(x) = a.x + b, by full-batch gradient descent."""

from collections.abc import Callable, Sequence

import numpy as np

from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Sample, Trial
from pconflearn.linear import descend, initial_coefficients, linear_scores
from pconflearn.logits import Floats
from pconflearn.risk import RiskWeights

SETTINGS = ("epochs", "learning_rate")


def fit(
    trials: Sequence[Trial],
    settings: Settings,
    runtime: Runtime,
    objective: Callable[[Sample], RiskWeights],
) -> list[Model]:
    inputs = np.stack([trial.train.inputs for trial in trials])
    weights = RiskWeights(*np.stack([objective(trial.train) for trial in trials], axis=1))
    start = np.stack([initial_coefficients(inputs.shape[-1], trial.seed) for trial in trials])
    fitted = descend(inputs, weights, start, settings["learning_rate"], settings["epochs"])
    return [Model({"coefficients": row}, epoch=settings["epochs"]) for row in fitted]


def predict(model: Model, inputs: Floats, settings: Settings, runtime: Runtime) -> Floats:
    return linear_scores(model.arrays["coefficients"], inputs)
