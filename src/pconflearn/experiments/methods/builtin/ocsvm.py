"""A one-class SVM with an RBF kernel. It does not see the confidences."""

from collections.abc import Sequence

import numpy as np

from pconflearn.core.logits import Floats
from pconflearn.experiments.datasets.samples import Trial
from pconflearn.experiments.methods.base import Method
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class OneClass(Method):
    needs = frozenset()
    learners = ("descent",)

    nu: float
    gamma: float

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        from sklearn import config_context
        from sklearn.svm import OneClassSVM

        models = []
        for trial in trials:
            # The config was checked, and checking again takes half as long as the fit.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                svm = OneClassSVM(nu=self.nu, gamma=self.gamma).fit(trial.train.inputs)
            # Arrays rather than the estimator, which could only be stored as a pickle.
            arrays = {"vectors": svm.support_vectors_, "dual": svm.dual_coef_[0]}
            models.append(Model(arrays | {"intercept": svm.intercept_}))
        return models

    def predict(self, model: Model, inputs: Floats, runtime: Runtime) -> Floats:
        squared_distances = np.square(inputs[:, None] - model.arrays["vectors"]).sum(axis=-1)
        kernel = np.exp(-self.gamma * squared_distances)
        return np.asarray(kernel @ model.arrays["dual"] + model.arrays["intercept"])
