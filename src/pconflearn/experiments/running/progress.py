"""Which jobs a run has still to do, given the files that are up to date."""

from collections.abc import Collection, Iterable

from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.planning.trial_jobs import TrialJobs


def pending_jobs(
    config: Settings, root: str, wanted: Iterable[str], current: Collection[str], commit: str = ""
) -> list[Job]:
    """The jobs up to evaluation that the `wanted` files wait for, in an order that can run."""
    planner, needed = TrialJobs(config, root, commit), set(wanted)
    jobs = [job for chosen in chosen_experiments(config) for job in planner.every_job(chosen)]
    # Experiments on one data set share its download.
    jobs = list({tuple(job.outputs.values()): job for job in jobs}.values())
    pending = []
    for job in reversed(jobs):
        if any(path in needed and path not in current for path in job.outputs.values()):
            pending.append(job)
            needed.update(job.inputs.values())
    return pending[::-1]
