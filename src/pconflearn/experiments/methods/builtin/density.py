"""`density_trend` with no confidences: it shows what they add."""

import numpy as np

from pconflearn.core.logits import Floats
from pconflearn.experiments.methods.learners.density import DensityModel


class Density(DensityModel):
    needs = frozenset()

    def trend(self, rows: Floats, logits: Floats) -> Floats:
        return np.zeros(rows.shape[1])
