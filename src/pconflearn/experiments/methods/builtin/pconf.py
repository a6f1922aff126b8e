"""The paper's method."""

from pconflearn.core.risk import RiskWeights, pconf_weights
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.methods.objective import Objective


class Pconf(Objective):
    def weights(self, sample: Sample) -> RiskWeights:
        return pconf_weights(sample.confidence_logit)
