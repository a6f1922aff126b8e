"""Dividing each class's training images into auxiliary, train, validation and spare parts.

A split holds row numbers, which mean nothing without that class's images.
"""

from pathlib import Path

import numpy as np
from pydantic import Field

from pconflearn.core.scaling import Pixels
from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.arrays import load_images, save_arrays
from pconflearn.experiments.datasets.spec import Step

PARTS = ("auxiliary", "train", "validation", "spare")


class SplitSpec(Step):
    seed: int
    auxiliary: int
    train: int
    validation: int
    brightest: int | None
    # By class, where they are not those above: the rows of each part.
    others: dict[str, tuple[int, int, int]] = Field(default_factory=dict)


def split_classes(spec: SplitSpec, classes: list[Path], split: Path) -> None:
    by_name = {path.stem: load_images(path) for path in classes}
    # Taken here, so that a training job can scale by them and still be given no negative.
    pixels = Pixels.of(by_name.values(), spec.brightest)
    arrays = {f"pixels/{name}": np.asarray(values) for name, values in pixels._asdict().items()}
    for name, images in by_name.items():
        ends = np.cumsum(spec.others.get(name, (spec.auxiliary, spec.train, spec.validation)))
        for trial in spec.trials:
            # One draw for a class, whichever pairs it is in.
            seed = derive_seed(spec.seed, "split", spec.experiment, name, trial)
            order = np.random.default_rng(seed).permutation(len(images)).astype(np.int32)
            for part, chosen in zip(PARTS, np.split(order, ends), strict=True):
                arrays[f"{name}/{trial}/{part}"] = chosen
    save_arrays(split, arrays)
