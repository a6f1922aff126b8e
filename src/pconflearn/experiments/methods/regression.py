"""Least squares of the confidence on the inputs; positive where the fit is above 0.5."""

from collections.abc import Sequence

import numpy as np

from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Trial
from pconflearn.linear import linear_scores, with_intercept
from pconflearn.logits import Floats, to_confidence

NEEDS = {"confidence"}
KINDS = {"gaussians", "sweeps"}


def fit(trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
    models = []
    for trial in trials:
        margin = to_confidence(trial.train.confidence_logit) - 0.5
        coefficients, *_ = np.linalg.lstsq(with_intercept(trial.train.inputs), margin)
        models.append(Model({"coefficients": coefficients}))
    return models


def predict(model: Model, inputs: Floats, settings: Settings, runtime: Runtime) -> Floats:
    return linear_scores(model.arrays["coefficients"], inputs)
