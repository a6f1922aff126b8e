"""`PconfClassifier(positive_share=...)`."""

from pconflearn.experiments.learners.corrected import fit, predict

__all__ = ["fit", "predict"]

NEEDS = {"confidence"}
KINDS = {"sweeps", "votes"}
SETTINGS = ("C", "confidence_floor", "positive_share")
