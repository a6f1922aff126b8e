"""A control: Weighted with Pconf's total weight, against which a weight decay is just as weak."""

import numpy as np

from pconflearn.core.risk import RiskWeights, naive_weights, pconf_weights
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.methods.objective import Objective


class WeightedScaled(Objective):
    def weights(self, sample: Sample) -> RiskWeights:
        logit = sample.confidence_logit
        return naive_weights(logit).times(np.add(*pconf_weights(logit)).mean(keepdims=True))
