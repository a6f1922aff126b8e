"""Draw each trial's points: positives, negatives and test points, each to a file of its own."""

from pconflearn.experiments.arrays import Arrays, save_arrays
from pconflearn.experiments.gaussians import SETUPS
from pconflearn.experiments.job import Job
from pconflearn.experiments.seeds import derive_seed


def run(job: Job) -> None:
    setup = SETUPS[job.task]
    files: dict[str, Arrays] = {"positives": {}, "negatives": {}, "test": {}}
    for trial in job.trials:
        for side, gaussian in (("positives", setup.positive), ("negatives", setup.negative)):
            # The experiment is not part of the seed: noise is added to the noise-free trials' data.
            train, test = (
                gaussian.draw(
                    job.settings[f"{part}_size"],
                    derive_seed(job.settings["seed"], "points", job.task, trial, side, part),
                )
                for part in ("train", "test")
            )
            files[side] |= {f"{trial}/train": train, f"{trial}/validation": train[:0]}
            files["test"][f"{trial}/{side}"] = test
    for name, arrays in files.items():
        save_arrays(job.output(name), arrays)
