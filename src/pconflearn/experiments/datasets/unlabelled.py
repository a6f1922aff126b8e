"""Pooling both classes' spare rows, so that a training job gets them without their labels."""

from pathlib import Path

import numpy as np

from pconflearn.core.seeds import derive_seed
from pconflearn.experiments.datasets.arrays import save_arrays
from pconflearn.experiments.datasets.samples import TaskData
from pconflearn.experiments.datasets.spec import Step

# One unlabelled row in this many is held out, as a method with no confidences selects on them.
_ROWS_PER_VALIDATION_ROW = 4


class UnlabelledSpec(Step):
    seed: int
    # Of each class.
    size: int


def pool_rows(
    spec: UnlabelledSpec,
    positives: Path,
    negatives: Path,
    unlabelled: Path,
    split: Path | None = None,
) -> None:
    data, pooled = TaskData.load(positives, negatives, split=split), {}
    assert data.negatives
    for trial in spec.trials:
        classes = [rows(trial, "spare")[: spec.size] for rows in (data.positives, data.negatives)]
        rng = np.random.default_rng(derive_seed(spec.seed, "unlabelled", spec.task, trial))
        # Each part has as many of one class as of the other, so its prior is exactly a half.
        held_out = max(1, spec.size // _ROWS_PER_VALIDATION_ROW)
        for part, chosen in (("validation", slice(held_out)), ("train", slice(held_out, None))):
            pooled[f"{trial}/{part}"] = rng.permutation(
                np.concatenate([c[chosen] for c in classes])
            )
    save_arrays(unlabelled, pooled)
