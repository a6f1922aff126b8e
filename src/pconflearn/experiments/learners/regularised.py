"""The linear model of `PconfClassifier`, on every feature or pixel."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.errors import InvalidValueError
from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Sample, Trial
from pconflearn.logits import Floats
from pconflearn.risk import RiskWeights

SETTINGS = ("C",)


def features_of(inputs: NDArray[Any]) -> Floats:
    return inputs.reshape(len(inputs), -1).astype(np.float64)


def fit_each(trials: Sequence[Trial], fit_one: Callable[[Sample], Model]) -> list[Model]:
    """Confidences that the estimator refuses make a failed trial, with the reason in the log."""
    from threadpoolctl import threadpool_limits

    models = []
    with threadpool_limits(1):  # the order of a sum depends on the thread count
        for trial in trials:
            try:
                models.append(fit_one(trial.train))
            except InvalidValueError as error:
                print(f"A trial failed: {error}")
                models.append(Model({}))
    return models


def fit(
    trials: Sequence[Trial],
    settings: Settings,
    runtime: Runtime,
    objective: Callable[[Sample], RiskWeights],
) -> list[Model]:
    from sklearn.model_selection import KFold

    from pconflearn.logistic import choose_strength, fit_linear

    def fit_one(sample: Sample) -> Model:
        features, weights = features_of(sample.inputs), objective(sample)
        folds = KFold(5, shuffle=True, random_state=0)
        strength = settings["C"] or choose_strength(features, weights, folds)
        linear = fit_linear(features, weights, strength)
        return Model({"slopes": linear.slopes, "intercept": np.array([linear.intercept])})

    return fit_each(trials, fit_one)


def predict(model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime) -> Floats:
    return np.asarray(features_of(inputs) @ model.arrays["slopes"] + model.arrays["intercept"])
