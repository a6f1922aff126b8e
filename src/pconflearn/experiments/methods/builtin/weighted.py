"""The naive baseline: the confidence as a soft label."""

from pconflearn.core.risk import RiskWeights, naive_weights
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.methods.objective import Objective


class Weighted(Objective):
    def weights(self, sample: Sample) -> RiskWeights:
        return naive_weights(sample.confidence_logit)
