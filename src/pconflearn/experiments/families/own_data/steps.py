"""Confidences that come with the data, in place of an auxiliary classifier's."""

from pathlib import Path

import numpy as np

from pconflearn.core.logits import to_logit
from pconflearn.experiments.datasets.arrays import save_arrays
from pconflearn.experiments.datasets.samples import TaskData
from pconflearn.experiments.datasets.spec import Step


class GivenSpec(Step):
    floor: float
    # It tells these rows' settings from those of an auxiliary classifier.
    source: str


def compute_confidence(spec: GivenSpec, split: Path, given: Path, confidence: Path) -> None:
    values = TaskData.load(given, split=split).positives
    logits = {
        f"{trial}/{part}": to_logit(np.maximum(values(trial, part), spec.floor))
        for trial in spec.trials
        for part in ("train", "validation")
    }
    save_arrays(confidence, logits)
