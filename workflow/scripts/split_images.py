"""Divide each class's training images into auxiliary, train and validation parts."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import save_arrays
from pconflearn.experiments.datasets.splits import SplitSpec, split_classes
from pconflearn.experiments.runs.script import run_script


def main(spec: SplitSpec, classes: list[Path], split: Path) -> None:
    save_arrays(split, split_classes(spec, classes))


if __name__ == "__main__":
    run_script(main)
