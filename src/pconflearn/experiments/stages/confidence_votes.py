"""The images' confidences from people: the positive class's share of the two classes' votes."""

import numpy as np

from pconflearn.experiments.arrays import load_images, save_arrays
from pconflearn.experiments.job import Job
from pconflearn.logits import to_logit


def run(job: Job) -> None:
    votes = load_images(job.input("votes"))[:, job.settings["columns"]]
    # An image with no vote for either class has no confidence. A unanimous one has 1.
    is_rated = votes.sum(axis=1) > 0
    confidence = votes[is_rated, 0] / votes[is_rated].sum(axis=1)
    logit = to_logit(np.maximum(confidence, job.settings["floor"]))
    save_arrays(job.output("confidence"), {"0/train": logit, "0/train/rated": is_rated})
