"""Write each class of a researcher's own data set apart, as for one that is downloaded."""

from pathlib import Path

from pconflearn.errors import UserError
from pconflearn.experiments.arrays import save_images
from pconflearn.experiments.data.own_data import load, survey
from pconflearn.experiments.job import Job


def run(job: Job) -> None:
    path, size = Path(job.options["path"]).expanduser(), job.options["size"]
    parts = load(path, size)
    if survey(path, size)["sha256"] != job.settings["sha256"]:
        raise UserError(f"{path} is not the data that this run began with: start the run again")
    for part, classes in parts.items():
        for name, images in classes.items():
            save_images(job.output(f"{part}_{name}"), images)
