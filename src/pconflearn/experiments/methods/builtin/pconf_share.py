"""`PconfClassifier(method="paper", positive_share=...)`."""

from pconflearn.experiments.methods.learners.corrected import Corrected


class PconfShare(Corrected):
    positive_share: float
