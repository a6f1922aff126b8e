"""Measure what the theory predicts, on each setup."""

from pathlib import Path

from pconflearn.experiments.families.theory.experiment import TheorySection
from pconflearn.experiments.families.theory.steps import measure
from pconflearn.experiments.results.study_table import write_study
from pconflearn.experiments.runs.script import run_script


def main(settings: TheorySection, seed: int, commit: str, results: Path) -> None:
    write_study(results, measure(settings, seed), commit)


if __name__ == "__main__":
    run_script(main)
