"""Least squares of the confidence on the inputs; positive where the fit is above 0.5."""

from collections.abc import Sequence

import numpy as np

from pconflearn.core.logits import Floats
from pconflearn.experiments.datasets.samples import Trial, features_of
from pconflearn.experiments.methods.base import Method
from pconflearn.experiments.methods.linear import linear_scores, with_intercept
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class Regression(Method):
    learners = ("descent", "logistic")

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        models = []
        for trial in trials:
            design = with_intercept(features_of(trial.train.inputs))
            coefficients, *_ = np.linalg.lstsq(design, trial.train.confidence - 0.5)
            models.append(Model({"coefficients": coefficients}))
        return models

    def predict(self, model: Model, inputs: Floats, runtime: Runtime) -> Floats:
        return linear_scores(model.arrays["coefficients"], features_of(inputs))
