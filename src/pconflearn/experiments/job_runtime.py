"""The runtime of a workflow job: its own checkpoint, and what its rows say of how it ran."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pconflearn.experiments.job import Job, Settings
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


def trial_records(
    job: Job, runtime: Runtime, seeds: list[int], started: float
) -> dict[int, Settings]:
    """`started` is by `time.process_time`: the clock on the wall also counts other work."""
    shared = {
        "seconds": round((time.process_time() - started) / len(seeds), 4),
        "precision": runtime.precision,
        "hardware": runtime.hardware,
        "commit": job.options["commit"],
        "code": job.settings["code"],
    }
    return {trial: {"seed": seed, **shared} for trial, seed in zip(job.trials, seeds, strict=True)}
