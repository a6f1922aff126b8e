"""Score each trial's model on the two classes' test images."""

from pathlib import Path

from pconflearn.experiments.datasets.splits import image_tests
from pconflearn.experiments.methods.evaluation import EvaluateSpec, evaluate, save_rows
from pconflearn.experiments.methods.models import load_models
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.runs.script import run_script


def main(
    spec: EvaluateSpec, runtime: Runtime, models: Path, positives: Path, negatives: Path, rows: Path
) -> None:
    tests = image_tests(positives, negatives, spec.trials)
    save_rows(rows, evaluate(spec, load_models(models), tests, runtime))


if __name__ == "__main__":
    run_script(main)
