"""Dividing each class's training images into auxiliary, train and validation parts.

A split holds row numbers, which mean nothing without that class's images.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from pydantic import Field

from pconflearn.core.scaling import Pixels
from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.arrays import Arrays, load_images
from pconflearn.experiments.datasets.samples import Rows, Sample, TrainingData
from pconflearn.experiments.datasets.spec import Step

PARTS = ("auxiliary", "train", "validation")


class SplitSpec(Step):
    seed: int
    auxiliary: int
    train: int
    validation: int
    brightest: int | None
    # By class, where they are not those above: the rows of each part.
    others: dict[str, tuple[int, int, int]] = Field(default_factory=dict)


def split_classes(spec: SplitSpec, class_files: Iterable[Path]) -> Arrays:
    classes = {path.stem: load_images(path) for path in class_files}
    # Taken here, so that a training job can scale by them and still be given no negative.
    pixels = Pixels.of(classes.values(), spec.brightest)
    split = {f"pixels/{name}": np.asarray(values) for name, values in pixels._asdict().items()}
    for name, images in classes.items():
        ends = np.cumsum(spec.others.get(name, (spec.auxiliary, spec.train, spec.validation)))
        for trial in spec.trials:
            # One draw for a class, whichever pairs it is in.
            seed = derive_seed(spec.seed, "split", spec.experiment, name, trial)
            order = np.random.default_rng(seed).permutation(len(images)).astype(np.int32)
            for part, chosen in zip(PARTS, np.split(order, ends), strict=False):
                split[f"{name}/{trial}/{part}"] = chosen
    return split


def image_data(
    split: Arrays, positives: Path, negatives: Path | None, confidence: Arrays
) -> TrainingData:
    def rows(path: Path) -> Rows:
        images = load_images(path)
        return lambda trial, part: np.take(images, split[f"{path.stem}/{trial}/{part}"], axis=0)

    pixels = Pixels(
        split["pixels/mean"], split["pixels/variance"], float(split["pixels/brightest"])
    )
    return TrainingData(rows(positives), rows(negatives) if negatives else None, confidence, pixels)


def image_tests(positives: Path, negatives: Path, trials: Iterable[int]) -> list[Sample]:
    """Every trial has the same."""
    test = Sample.of(load_images(positives), load_images(negatives))
    return [test for _ in trials]
