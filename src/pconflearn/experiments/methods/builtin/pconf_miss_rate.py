"""`PconfClassifier(method="paper", miss_rate=...)`."""

from pconflearn.experiments.methods.learners.corrected import Corrected


class PconfMissRate(Corrected):
    miss_rate: float
