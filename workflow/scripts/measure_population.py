"""Fit one voted class against each of the others, with a population."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_images
from pconflearn.experiments.families.votes_population.experiment import PopulationSection
from pconflearn.experiments.families.votes_population.steps import measure_class
from pconflearn.experiments.results.study_table import write_study
from pconflearn.experiments.runs.script import run_script


def main(
    settings: PopulationSection,
    seed: int,
    commit: str,
    voted: Path,
    votes: Path,
    unvoted: list[Path],
    results: Path,
) -> None:
    classes = {path.stem: load_images(path) for path in unvoted}
    rows = measure_class(
        settings, seed, voted.stem, load_images(voted), load_images(votes), classes
    )
    write_study(results, rows, commit)


if __name__ == "__main__":
    run_script(main)
