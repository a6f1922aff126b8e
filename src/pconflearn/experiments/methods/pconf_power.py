"""Pconf on confidences raised to the power that meets the stated share, and nothing more."""

from pconflearn.confidence import corrected_weights, share_exponent
from pconflearn.experiments.samples import Sample
from pconflearn.risk import RiskWeights

NEEDS = {"confidence"}
KINDS = {"sweeps", "votes"}
SETTINGS = ("confidence_floor", "positive_share")


def weights(sample: Sample, confidence_floor: float, positive_share: float) -> RiskWeights:
    exponent = share_exponent(sample.confidence, confidence_floor, positive_share)
    return corrected_weights(sample.confidence, confidence_floor, exponent)
