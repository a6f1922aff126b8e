"""Draw a figure of the first trial's images."""

from pathlib import Path

from pconflearn.experiments.catalog import CheckedConfig
from pconflearn.experiments.datasets.arrays import load_arrays
from pconflearn.experiments.datasets.splits import image_data
from pconflearn.experiments.report.contents import Contents
from pconflearn.experiments.runs.script import run_script


def main(
    config: CheckedConfig, split: Path, positives: Path, confidence: Path, pdf: Path, png: Path
) -> None:
    data = image_data(load_arrays(split), positives, None, load_arrays(confidence))
    Contents(config).draw_trial(png.stem, data, {}, [pdf, png])


if __name__ == "__main__":
    run_script(main)
