"""Write each class of a researcher's own data set apart."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import save_classes
from pconflearn.experiments.datasets.own_data import load_surveyed
from pconflearn.experiments.runs.script import run_script


def main(
    sha256: str, path: Path, size: int, white: float | None, train: list[Path], test: list[Path]
) -> None:
    parts = load_surveyed(path.expanduser(), size, white, sha256)
    save_classes(train, parts["train"])
    save_classes(test, parts["test"])


if __name__ == "__main__":
    run_script(main)
