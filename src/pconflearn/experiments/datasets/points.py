"""Data that is drawn anew in each trial, and the Gaussians' points and confidences."""

from collections.abc import Iterable
from typing import NamedTuple

from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.arrays import Arrays
from pconflearn.experiments.datasets.gaussians import SETUPS, distort
from pconflearn.experiments.datasets.samples import Rows, Sample, TrainingData
from pconflearn.experiments.datasets.spec import Step


class Points(NamedTuple):
    # Under `<trial>/train` and `<trial>/validation`.
    positives: Arrays
    negatives: Arrays
    # Under `<trial>/positives` and `<trial>/negatives`.
    test: Arrays


def point_data(positives: Arrays, negatives: Arrays, confidence: Arrays) -> TrainingData:
    return TrainingData(_rows(positives), _rows(negatives) if negatives else None, confidence)


def point_tests(test: Arrays, trials: Iterable[int]) -> list[Sample]:
    return [Sample.of(test[f"{trial}/positives"], test[f"{trial}/negatives"]) for trial in trials]


def _rows(points: Arrays) -> Rows:
    return lambda trial, part: points[f"{trial}/{part}"]


class PointsSpec(Step):
    """Its task is a setup."""

    seed: int
    train_size: int
    test_size: int


def draw_points(spec: PointsSpec) -> Points:
    setup, points = SETUPS[spec.task], Points({}, {}, {})
    sizes = {"train": spec.train_size, "validation": spec.train_size, "test": spec.test_size}
    for side, gaussian, drawn in (
        ("positives", setup.positive, points.positives),
        ("negatives", setup.negative, points.negatives),
    ):
        for trial in spec.trials:
            # The experiment is not part of the seed: noise is added to the noise-free trials' data.
            train, validation, test = (
                gaussian.draw(size, derive_seed(spec.seed, "points", spec.task, trial, side, part))
                for part, size in sizes.items()
            )
            drawn |= {f"{trial}/train": train, f"{trial}/validation": validation}
            points.test[f"{trial}/{side}"] = test
    return points


class PosteriorSpec(Step):
    """With no floor, the confidence is exact. `distort` says what the others mean."""

    setup: str
    seed: int | None = None
    floor: float | None = None
    level: float | None = None
    power: float | None = None
    points: int | None = None


def rate_points(spec: PosteriorSpec, data: TrainingData) -> Arrays:
    changes = spec.model_dump(include={"level", "power", "points"}, exclude_none=True)
    logits = {}
    for trial in spec.trials:
        for part, identity in (("train", [trial]), ("validation", [trial, "validation"])):
            logit = SETUPS[spec.setup].posterior_logit(data.positives(trial, part))
            if spec.seed is not None and spec.floor is not None:
                seed = derive_seed(spec.seed, "noise", spec.task, *identity)
                logit = distort(logit, seed, spec.floor, **changes)
            logits[f"{trial}/{part}"] = logit
    return logits
