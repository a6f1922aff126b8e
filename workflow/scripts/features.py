"""Turn one class's images into a backbone's features."""

from pathlib import Path

from pconflearn.experiments.datasets.arrays import load_images, save_images
from pconflearn.experiments.methods.features import FeatureSpec, FeatureStore
from pconflearn.experiments.runs.script import run_script


def main(spec: FeatureSpec, data_dir: str, device: str, images: Path, features: Path) -> None:
    save_images(features, FeatureStore(data_dir, device).features(spec, load_images(images)))


if __name__ == "__main__":
    run_script(main)
