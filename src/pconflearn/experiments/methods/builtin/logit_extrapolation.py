"""Logit regression, with a few made-up rows that carry its trend beyond the positives.

On an easy pair no positive is near the boundary, and a network may level off before it gets there.
So each made-up row continues the line from one positive through a less confident one, in its pixels
and in its log-odds.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pconflearn.core.logits import Floats
from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.samples import Sample, Trial
from pconflearn.experiments.methods.learners import huber
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime

_MADE_UP_PER_POSITIVE = 0.2
# Little, as the line is only a guess: it should decide only where no real row does.
_MADE_UP_WEIGHT = 0.1


class LogitExtrapolation(huber.HuberNetwork):
    def row_weights(self, train: Sample) -> Floats:
        return np.where(train.is_positive, 1, _MADE_UP_WEIGHT)

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        extended = [
            replace(trial, train=extend(trial.train, derive_seed(trial.seed, "extrapolation")))
            for trial in trials
        ]
        return super().fit(extended, runtime)


def extend(sample: Sample, seed: int) -> Sample:
    """The made-up rows follow the positives, where a supervised sample has its negatives."""
    rng, logits = np.random.default_rng(seed), huber.targets_of(sample)
    pairs = rng.integers(len(logits), size=(2, round(_MADE_UP_PER_POSITIVE * len(logits))))
    lower, higher = np.take_along_axis(pairs, logits[pairs].argsort(axis=0), axis=0)
    reach, images = rng.random(len(lower), np.float32), sample.inputs.astype(np.float32)
    beyond = images[lower] + reach[:, None, None, None] * (images[lower] - images[higher])
    targets = logits[lower] + reach * (logits[lower] - logits[higher])
    return Sample.of(images, beyond, np.concatenate([logits, targets]))
