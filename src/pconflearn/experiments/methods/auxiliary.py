"""The classifier that made the confidences, tested like a method. It has seen negatives."""

from pconflearn.experiments.learners.network import predict

__all__ = ["predict"]

NEEDS = {"confidence"}
KINDS = {"images"}
SETTINGS = ("network",)
