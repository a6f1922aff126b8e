"""`PconfClassifier(miss_rate=...)`."""

from pconflearn.experiments.learners.corrected import fit, predict

__all__ = ["fit", "predict"]

NEEDS = {"confidence"}
KINDS = {"sweeps", "votes"}
SETTINGS = ("C", "confidence_floor", "miss_rate")
