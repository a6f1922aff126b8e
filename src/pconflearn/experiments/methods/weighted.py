"""The naive baseline: the confidence as a soft label."""

from pconflearn.experiments.samples import Sample
from pconflearn.risk import RiskWeights, naive_weights

NEEDS = {"confidence"}
KINDS = {"gaussians", "images", "sweeps", "votes"}


def weights(sample: Sample) -> RiskWeights:
    return naive_weights(sample.confidence_logit)
