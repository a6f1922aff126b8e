"""The runtime of a workflow job, with a checkpoint that belongs to exactly that job."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager

from pconflearn.experiments.job import Job
from pconflearn.experiments.runtime import Runtime


@contextmanager
def runtime_for(job: Job, output: str) -> Iterator[Runtime]:
    """The checkpoint lies beside the output, and is removed once the block succeeds."""
    key = hashlib.sha256(json.dumps([job.settings, job.trials], sort_keys=True).encode())
    for name in sorted(job.inputs):
        with job.input(name).open("rb") as file:
            key.update(hashlib.file_digest(file, "sha256").digest())
    path = job.output(output).with_suffix(".checkpoint")
    yield Runtime(job.options["device"], path, key.hexdigest(), job.options["checkpoint_seconds"])
    path.unlink(missing_ok=True)
