"""The images' confidences, from a classifier trained on the auxiliary part of both classes."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_arrays, save_arrays
from pconflearn.experiments.datasets.splits import image_data
from pconflearn.experiments.methods.builtin.auxiliary import AuxiliarySpec, rate_images
from pconflearn.experiments.methods.models import save_models
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.runs.script import run_script


def main(
    spec: AuxiliarySpec,
    runtime: Runtime,
    split: Path,
    positives: Path,
    negatives: Path,
    confidence: Path,
    models: Path,
) -> None:
    data = image_data(load_arrays(split), positives, negatives, {})
    with runtime.checkpointing(confidence) as resuming:
        logits, fitted = rate_images(spec, data, resuming)
        save_models(models, fitted)
        save_arrays(confidence, logits)


if __name__ == "__main__":
    run_script(main)
