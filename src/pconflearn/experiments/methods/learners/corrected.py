"""`PconfClassifier` itself, told a share or a miss rate."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.logits import Floats
from pconflearn.experiments.datasets.samples import Sample, Trial, features_of
from pconflearn.experiments.methods.base import Method
from pconflearn.experiments.methods.learners import logistic
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class Corrected(Method):
    """A subclass adds the field that the estimator is told."""

    learners = ("logistic",)

    C: float | None
    confidence_floor: float

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        from pconflearn.estimator.classifier import PconfClassifier

        told = self.model_dump(exclude={"confidence_floor", *Method.model_fields})
        estimator = PconfClassifier(method="paper", floor=self.confidence_floor, **told)

        def fit_one(sample: Sample) -> Model:
            fitted = estimator.fit(features_of(sample.inputs), sample.confidence)
            intercept, caution = fitted.intercept_ - fitted.threshold_, np.array(fitted.caution_)
            return Model({"slopes": fitted.coef_[0], "intercept": intercept, "caution": caution})

        return logistic.fit_each(trials, fit_one)

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> Floats:
        from pconflearn.estimator.caution import Caution

        errors = Caution(*model.arrays["caution"]).score_errors(inputs.reshape(len(inputs), -1))
        return logistic.linear_scores(model, inputs) - errors
