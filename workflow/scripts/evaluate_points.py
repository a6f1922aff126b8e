"""Score each trial's model on that trial's test points."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_arrays
from pconflearn.experiments.datasets.points import point_tests
from pconflearn.experiments.methods.evaluation import EvaluateSpec, evaluate, save_rows
from pconflearn.experiments.methods.models import load_models
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.runs.script import run_script


def main(spec: EvaluateSpec, runtime: Runtime, models: Path, test: Path, rows: Path) -> None:
    tests = point_tests(load_arrays(test), spec.trials)
    save_rows(rows, evaluate(spec, load_models(models), tests, runtime))


if __name__ == "__main__":
    run_script(main)
