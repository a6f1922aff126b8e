"""Fetch a data set and write each class apart, so a job can be given only what it may see."""

from pathlib import Path

from pconflearn.experiments.arrays import save_images
from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.data.decode import decode
from pconflearn.experiments.data.fetch import Patience, fetch
from pconflearn.experiments.data.sources import official_url, sources
from pconflearn.experiments.job import Job


def run(job: Job) -> None:
    dataset, options = DATASETS[job.experiment], job.options
    contents: dict[str, bytes] = {}
    for archive in dataset.archives:
        contents |= fetch(
            archive,
            Path(options["data_dir"]).expanduser() / dataset.name,
            sources(dataset.name, archive.name, options["mirrors"], options["mirrors_only"]),
            Patience(options["timeout_seconds"], options["attempts"]),
            official_url(dataset.name, archive.name),
        )
    for part, (images, labels) in decode(dataset.name, contents).items():
        for label, name in enumerate(dataset.classes):
            save_images(job.output(f"{part}_{name}"), images[labels == label])
