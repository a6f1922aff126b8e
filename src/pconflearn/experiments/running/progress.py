"""How far a run has come, given the files that are up to date."""

from collections.abc import Collection

from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning.experiment import chosen_experiments
from pconflearn.experiments.planning.trial_jobs import TrialJobs


def pending_jobs(config: Settings, current: Collection[str]) -> list[Job]:
    """The jobs that the rows still wait for, in an order in which they can run."""
    planner = TrialJobs(config, f"results/{config['name']}", commit="")
    pending: list[Job] = []
    for experiment in chosen_experiments(config):
        wanted = set(planner.rows(experiment))
        for job in reversed(list(planner.every_job(experiment))):
            if any(path in wanted and path not in current for path in job.outputs.values()):
                pending.append(job)
                wanted.update(job.inputs.values())
    return pending[::-1]
