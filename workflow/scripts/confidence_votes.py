"""The images' confidences, from people's votes."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_images, save_arrays
from pconflearn.experiments.datasets.votes import VotesSpec, rate_votes
from pconflearn.experiments.runs.script import run_script


def main(spec: VotesSpec, votes: Path, confidence: Path) -> None:
    save_arrays(confidence, rate_votes(spec, load_images(votes)))


if __name__ == "__main__":
    run_script(main)
