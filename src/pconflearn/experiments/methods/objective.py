"""A method that is a pair of weights. Apart, so that the others do not depend on `risk`."""

from abc import abstractmethod
from importlib import import_module

from pconflearn.core.risk import RiskWeights
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.methods.base import BaseMethod, Method


class Objective(Method):
    """A pair of weights on the logistic loss. The experiment's learner does the rest."""

    @abstractmethod
    def weights(self, sample: Sample) -> RiskWeights: ...

    @classmethod
    def mixins(cls, learner: str) -> tuple[type[BaseMethod], ...]:
        # By name, so that a fingerprint covers only the learner that is used.
        return (import_module(f"{__package__}.learners.{learner}").LEARNER,)
