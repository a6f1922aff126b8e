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
        # The images that were voted on are kept once, under their own data set's name.
        owner = next(name for name, other in DATASETS.items() if archive in other.archives)
        contents |= fetch(
            archive,
            Path(options["data_dir"]).expanduser() / owner,
            sources(owner, archive.name, options["mirrors"], options["mirrors_only"]),
            Patience(options["timeout_seconds"], options["attempts"]),
            official_url(owner, archive.name),
        )
    for part, (images, labels) in decode(dataset.name, contents).items():
        for label, name in enumerate(dataset.classes):
            save_images(job.output(f"{part}_{name}"), images[labels == label])
