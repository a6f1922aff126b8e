"""The paper's method."""

from pconflearn.experiments.samples import Sample
from pconflearn.risk import RiskWeights, pconf_weights

NEEDS = {"confidence"}
KINDS = {"gaussians", "images", "sweeps", "votes"}


def weights(sample: Sample) -> RiskWeights:
    return pconf_weights(sample.confidence_logit)
