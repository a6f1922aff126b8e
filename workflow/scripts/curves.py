"""Gather an experiment's learning curves, and draw them."""

from pathlib import Path

from pconflearn.experiments.catalog import CheckedConfig, experiment_of
from pconflearn.experiments.report.curves import save_curves
from pconflearn.experiments.runs.script import run_script


def main(
    experiment: str, config: CheckedConfig, rows: list[Path], csv: Path, pdf: Path, png: Path
) -> None:
    save_curves(experiment_of(experiment, config), rows, csv, [pdf, png])


if __name__ == "__main__":
    run_script(main)
