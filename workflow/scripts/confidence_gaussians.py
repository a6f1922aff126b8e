"""The Gaussians' confidences: the true posterior, distorted if the task says so."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_arrays, save_arrays
from pconflearn.experiments.datasets.points import PosteriorSpec, point_data, rate_points
from pconflearn.experiments.runs.script import run_script


def main(spec: PosteriorSpec, positives: Path, confidence: Path) -> None:
    save_arrays(confidence, rate_points(spec, point_data(load_arrays(positives), {}, {})))


if __name__ == "__main__":
    run_script(main)
