"""Drawing each trial's points, and their confidences."""

from pathlib import Path

from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.arrays import load_arrays, save_by_trial
from pconflearn.experiments.datasets.gaussians import SETUPS, distort
from pconflearn.experiments.datasets.spec import Step


class PointsSpec(Step):
    """Its task is a setup."""

    seed: int
    train_size: int
    test_size: int


def draw_points(
    spec: PointsSpec,
    spare: int,
    positives: Path,
    negatives: Path,
    test_positives: Path,
    test_negatives: Path,
) -> None:
    training = dict.fromkeys(("train", "validation"), spec.train_size) | {"spare": spare}
    for file, side, sizes in (
        (positives, "positive", training),
        (negatives, "negative", training),
        (test_positives, "positive", {"test": spec.test_size}),
        (test_negatives, "negative", {"test": spec.test_size}),
    ):
        # The experiment is not part of the seed: noise is added to the noise-free trials' data.
        points = {
            f"{trial}/{part}": getattr(SETUPS[spec.task], side).draw(
                size, derive_seed(spec.seed, "points", spec.task, trial, f"{side}s", part)
            )
            for trial in spec.trials
            for part, size in sizes.items()
        }
        save_by_trial(file, points)


class PosteriorSpec(Step):
    """With no floor, the confidence is exact. `distort` says what the others mean."""

    setup: str
    seed: int | None = None
    floor: float | None = None
    level: float | None = None
    power: float | None = None
    points: int | None = None


def compute_confidence(spec: PosteriorSpec, positives: Path, confidence: Path) -> None:
    changes = spec.model_dump(include={"level", "power", "points"}, exclude_none=True)
    points, logits = load_arrays(positives), {}
    for trial in spec.trials:
        for part, identity in (("train", [trial]), ("validation", [trial, "validation"])):
            logit = SETUPS[spec.setup].posterior_logit(points[f"{trial}/{part}"])
            if spec.seed is not None and spec.floor is not None:
                seed = derive_seed(spec.seed, "noise", spec.task, *identity)
                logit = distort(logit, seed, spec.floor, **changes)
            logits[f"{trial}/{part}"] = logit
    save_by_trial(confidence, logits)
