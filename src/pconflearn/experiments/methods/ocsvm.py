"""A one-class SVM with an RBF kernel. It does not see the confidences."""

from collections.abc import Sequence

import numpy as np

from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Trial
from pconflearn.logits import Floats

NEEDS: set[str] = set()
KINDS = {"gaussians"}


def fit(trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
    from sklearn.svm import OneClassSVM

    svms = [
        OneClassSVM(nu=settings["nu"], gamma=settings["gamma"]).fit(trial.train.inputs)
        for trial in trials
    ]
    # Arrays rather than the estimator, which could only be stored as a pickle.
    return [
        Model({"vectors": s.support_vectors_, "dual": s.dual_coef_[0], "intercept": s.intercept_})
        for s in svms
    ]


def predict(model: Model, inputs: Floats, settings: Settings, runtime: Runtime) -> Floats:
    squared_distances = np.square(inputs[:, None] - model.arrays["vectors"]).sum(axis=-1)
    kernel = np.exp(-settings["gamma"] * squared_distances)
    return np.asarray(kernel @ model.arrays["dual"] + model.arrays["intercept"])
