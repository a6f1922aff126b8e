"""What any of the estimator's methods hands back."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pconflearn.core.logits import Floats
from pconflearn.estimator.caution import Caution
from pconflearn.estimator.sources import Estimate


class Blend(NamedTuple):
    """The log-odds are the intercept, plus each model's score times its weight."""

    confidence: float = 1.0
    population: float = 0.0
    intercept: float = 0.0

    def terms(self, confidence_model: Any, population_model: Any) -> list[tuple[float, Any]]:
        """The weight of each model that there is."""
        pairs = [(self.confidence, confidence_model), (self.population, population_model)]
        return [(weight, model) for weight, model in pairs if model is not None]


UNBLENDED = Blend()


@dataclass(frozen=True)
class HeldOut:
    """Scores from models that did not see the row: the positives', then any population's."""

    # With any caution taken off, and before the threshold.
    scores: Floats
    # The unblended scores of the model of the confidences, and of the model of the population.
    of_confidence: Floats | None = None
    of_population: Floats | None = None


@dataclass(frozen=True)
class Solution:
    """Each model is a `Linear`, a wrapped classifier, or None where it has no part."""

    confidence_model: Any
    share: float
    strength: float | None
    held_out: HeldOut | None
    population_model: Any = None
    blend: Blend = UNBLENDED
    confidence_trust: float = 1.0
    exponent: float = 1.0
    share_estimate: Estimate | None = None
    caution: Caution | None = None
    # If not None, the probability takes the caution off the score too, and adds this.
    cautious_offset: float | None = None
    threshold: float = 0.0
