"""Pconf on confidences raised to the power that meets the stated share, and nothing more."""

from pconflearn.confidence import corrected_weights, share_exponent
from pconflearn.core.risk import RiskWeights
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.methods.objective import Objective


class PconfPower(Objective):
    learners = ("logistic",)

    confidence_floor: float
    positive_share: float

    def weights(self, sample: Sample) -> RiskWeights:
        exponent = share_exponent(sample.confidence, self.confidence_floor, self.positive_share)
        return corrected_weights(sample.confidence, self.confidence_floor, exponent)
