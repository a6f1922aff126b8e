"""Fit one method to the images that people voted on."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_arrays
from pconflearn.experiments.datasets.votes import voted_data
from pconflearn.experiments.methods.models import save_models
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.training import TrainSpec, fit_trials
from pconflearn.experiments.runs.script import run_script


def main(
    spec: TrainSpec,
    runtime: Runtime,
    positives: Path,
    negatives: Path | None,
    confidence: Path | None,
    models: Path,
) -> None:
    data = voted_data(positives, negatives, load_arrays(confidence))
    with runtime.checkpointing(models) as resuming:
        save_models(models, fit_trials(spec, data, resuming))


if __name__ == "__main__":
    run_script(main)
