"""Fit one method to each trial's part of the images."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_arrays
from pconflearn.experiments.datasets.splits import image_data
from pconflearn.experiments.methods.models import save_models
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.training import TrainSpec, fit_trials
from pconflearn.experiments.runs.script import run_script


def main(
    spec: TrainSpec,
    runtime: Runtime,
    split: Path,
    positives: Path,
    negatives: Path | None,
    confidence: Path | None,
    models: Path,
) -> None:
    data = image_data(load_arrays(split), positives, negatives, load_arrays(confidence))
    with runtime.checkpointing(models) as resuming:
        save_models(models, fit_trials(spec, data, resuming))


if __name__ == "__main__":
    run_script(main)
