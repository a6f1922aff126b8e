"""Draw each trial's positives, negatives and test points, each to a file of its own."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import save_arrays
from pconflearn.experiments.datasets.points import PointsSpec, draw_points
from pconflearn.experiments.runs.script import run_script


def main(spec: PointsSpec, positives: Path, negatives: Path, test: Path) -> None:
    points = draw_points(spec)
    save_arrays(positives, points.positives)
    save_arrays(negatives, points.negatives)
    save_arrays(test, points.test)


if __name__ == "__main__":
    run_script(main)
