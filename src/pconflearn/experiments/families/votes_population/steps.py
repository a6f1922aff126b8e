"""People's votes on images, with an unlabelled sample of the pair's two classes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from pconflearn.confidence import DEFAULT_FLOOR
from pconflearn.core.logits import to_confidence
from pconflearn.core.seeds import derive_seed
from pconflearn.estimator.from_confidences import is_mostly_sure
from pconflearn.experiments.datasets.catalog import FASHION_MNIST_H
from pconflearn.experiments.datasets.samples import features_of
from pconflearn.experiments.datasets.votes import VotesSpec, rate_votes
from pconflearn.experiments.families.votes_population.experiment import PopulationSection
from pconflearn.experiments.methods.estimator_trials import Given, Row, estimator, score

_SHARE = 0.5


def measure_class(
    settings: PopulationSection,
    seed: int,
    positive: str,
    voted: NDArray[Any],
    votes: NDArray[Any],
    unvoted: Mapping[str, NDArray[Any]],
) -> Iterator[Row]:
    """`unvoted` has each class's official training images: the population, and the test."""
    classes = FASHION_MNIST_H.classes
    for negative in (name for name in settings.negatives if name != positive):
        task = f"{positive}_vs_{negative}"
        columns = classes.index(positive), classes.index(negative)
        rating = rate_votes(VotesSpec(columns=columns, floor=DEFAULT_FLOOR), votes)
        images = np.concatenate([unvoted[positive], unvoted[negative]])
        rng = np.random.default_rng(derive_seed(seed, "votes_population", task))
        population, test = np.split(rng.permutation(len(images)), [settings.population_size])
        given = Given(
            features_of(voted[rating["0/train/rated"]]),
            to_confidence(rating["0/train"]),
            features_of(images[population]),
            _SHARE,
        )
        with threadpool_limits(1):  # the order of a sum depends on the thread count
            fitted = {
                "population_share": estimator(
                    given, share=True, population=True, C=settings.C, cv=settings.folds
                )
            }
            # On the other pairs these two are one and the same fit.
            if not is_mostly_sure(given.confidence):
                fitted["robust_share"] = estimator(given, share=True, population=False)
                fitted["pconf_share"] = estimator(
                    given, share=True, population=False, method="paper"
                )
            rows, is_positive = features_of(images[test]), test < len(unvoted[positive])
            for method, predictor in fitted.items():
                facts = {"task": task, "positive": positive, "negative": negative, "method": method}
                yield facts | score(predictor, rows, is_positive)
