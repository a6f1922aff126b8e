"""Negative where positives are rare, and in the direction in which their confidence falls.

People are seldom in doubt of a true positive, so their votes place no boundary. But the little
doubt that they have still points to the negatives.
"""

import numpy as np

from pconflearn.core.logits import Floats, to_confidence
from pconflearn.experiments.methods.learners.density import DensityModel


class DensityTrend(DensityModel):
    def trend(self, rows: Floats, logits: Floats) -> Floats:
        confidence = to_confidence(logits)
        # Less the first, so that equal confidences give no trend rather than a rounding error.
        return np.asarray((confidence - confidence[0]) @ (rows - rows.mean(axis=0)))
