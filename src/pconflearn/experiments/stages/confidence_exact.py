"""The Gaussians' confidences: the true posterior, with noise if the task has any."""

from pconflearn.experiments.arrays import load_arrays, save_arrays
from pconflearn.experiments.gaussians import SETUPS, add_noise
from pconflearn.experiments.job import Job
from pconflearn.experiments.seeds import derive_seed


def run(job: Job) -> None:
    settings = job.settings
    points = load_arrays(job.input("positives"))
    logits = {}
    for trial in job.trials:
        logit = SETUPS[settings["setup"]].posterior_logit(points[f"{trial}/train"])
        if "level" in settings:
            seed = derive_seed(settings["seed"], "noise", job.task, trial)
            logit = add_noise(logit, settings["level"], settings["floor"], seed)
        logits[f"{trial}/train"] = logit
    save_arrays(job.output("confidence"), logits)
