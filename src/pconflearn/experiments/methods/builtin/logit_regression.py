"""Huber regression on the confidence's log-odds.

Pconf learns next to nothing from a confident row. Here each row says how far it is from the
boundary, and none has more weight than another.
"""

from collections.abc import Sequence

from pconflearn.core.logits import Floats
from pconflearn.experiments.datasets.samples import Trial, features_of
from pconflearn.experiments.methods.base import Method
from pconflearn.experiments.methods.learners import huber
from pconflearn.experiments.methods.linear import linear_scores
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class ByLine(Method):
    learners = ("descent", "logistic")

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        return [huber.fit_line(trial.train) for trial in trials]

    def predict(self, model: Model, inputs: Floats, runtime: Runtime) -> Floats:
        return linear_scores(model.arrays["coefficients"], features_of(inputs))


class ByNetwork(huber.HuberNetwork):
    pass
