"""A method that is a pair of weights on the logistic loss, and the learners that minimise one."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from numpy.typing import NDArray

from pconflearn.core.risk import RiskWeights
from pconflearn.experiments.datasets.samples import Need, Sample, Trial
from pconflearn.experiments.datasets.spec import Spec
from pconflearn.experiments.methods.method import Declared, Method
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime

Weigh = Callable[[Sample], RiskWeights]


class Learner(Spec):
    """The `LEARNER` of a module in `learners`. An experiment names its own."""

    @abstractmethod
    def fit(self, trials: Sequence[Trial], runtime: Runtime, weigh: Weigh) -> list[Model]: ...

    @abstractmethod
    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[Any]: ...


class Objective(Declared):
    @abstractmethod
    def weights(self, sample: Sample) -> RiskWeights: ...

    @classmethod
    def helpers(cls, learner: str) -> tuple[type[Spec], ...]:
        # By name, so that a fingerprint covers only the learner that is used.
        return (import_module(f"pconflearn.experiments.methods.learners.{learner}").LEARNER,)

    def assembled(self, *helpers: Any) -> Method:
        return Minimised(self, *helpers)


@dataclass(frozen=True)
class Minimised:
    objective: Objective
    learner: Learner

    @property
    def needs(self) -> frozenset[Need]:
        return self.objective.needs

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        return self.learner.fit(trials, runtime, self.objective.weights)

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[Any]:
        return self.learner.predict(model, inputs, runtime)
