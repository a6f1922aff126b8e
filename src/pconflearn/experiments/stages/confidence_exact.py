"""The Gaussians' confidences: the true posterior, distorted if the task says so."""

from pconflearn.experiments.arrays import load_arrays, save_arrays
from pconflearn.experiments.gaussians import SETUPS, distort
from pconflearn.experiments.job import Job
from pconflearn.experiments.seeds import derive_seed


def run(job: Job) -> None:
    settings = job.settings
    points = load_arrays(job.input("positives"))
    logits = {}
    for trial in job.trials:
        logit = SETUPS[settings["setup"]].posterior_logit(points[f"{trial}/train"])
        if "floor" in settings:
            seed = derive_seed(settings["seed"], "noise", job.task, trial)
            changes = {
                key: settings[key] for key in ("level", "power", "points") if key in settings
            }
            logit = distort(logit, seed, settings["floor"], **changes)
        logits[f"{trial}/train"] = logit
    save_arrays(job.output("confidence"), logits)
