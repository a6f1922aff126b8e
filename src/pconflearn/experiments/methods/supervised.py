"""Ordinary learning from both classes: what there is to aim for."""

from pconflearn.experiments.samples import Sample
from pconflearn.risk import RiskWeights, label_weights

NEEDS = {"negatives"}
KINDS = {"gaussians", "images", "sweeps", "votes"}


def weights(sample: Sample) -> RiskWeights:
    return label_weights(sample.is_positive)
