"""Draw a figure of the first trial's points and models."""

from pathlib import Path

from pconflearn.experiments.catalog import CheckedConfig
from pconflearn.experiments.datasets.arrays import load_arrays
from pconflearn.experiments.datasets.points import point_data
from pconflearn.experiments.methods.models import load_models
from pconflearn.experiments.report.contents import Contents
from pconflearn.experiments.runs.script import run_script


def main(
    config: CheckedConfig,
    positives: Path,
    negatives: Path,
    confidence: Path,
    models: list[Path],
    pdf: Path,
    png: Path,
) -> None:
    data = point_data(load_arrays(positives), load_arrays(negatives), load_arrays(confidence))
    by_method = {path.stem: load_models(path) for path in models}
    Contents(config).draw_trial(png.stem, data, by_method, [pdf, png])


if __name__ == "__main__":
    run_script(main)
