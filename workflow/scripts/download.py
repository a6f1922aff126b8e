"""Fetch a data set, and write each class apart."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import save_classes
from pconflearn.experiments.datasets.download import Sources, download
from pconflearn.experiments.runs.script import run_script


def main(
    name: str, sources: Sources, train: list[Path], test: list[Path], votes: list[Path]
) -> None:
    files = {"train": train, "test": test, "votes": votes}
    for part, classes in download(name, sources).items():
        save_classes(files[part], classes)


if __name__ == "__main__":
    run_script(main)
