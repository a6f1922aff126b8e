"""Ordinary learning from both classes: what there is to aim for."""

from pconflearn.core.risk import RiskWeights, balanced_weights
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.methods.objective import Objective


class Supervised(Objective):
    needs = frozenset({"negatives"})

    def weights(self, sample: Sample) -> RiskWeights:
        return balanced_weights(sample.is_positive)
