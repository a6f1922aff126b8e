"""Running trials in this process, for machines that have no Snakemake. Nothing is cached."""

import logging
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import pandas as pd

from pconflearn.errors import UserError
from pconflearn.experiments.job import Job, Settings
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.config import check_config
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.planning.provenance import code_version
from pconflearn.experiments.planning.report_jobs import ReportJobs
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from pconflearn.experiments.running.progress import pending_jobs
from pconflearn.experiments.trials_table import gather_rows

logger = logging.getLogger(__name__)


def run_job(job: Job) -> None:
    import_module(f"pconflearn.experiments.stages.{job.stage}").run(job)


def run_trials(config: Settings, folder: Path) -> None:
    """Write the run's rows, its record and its figures of single trials to `folder`."""
    if config["name"] == layout.REFERENCE or (folder.exists() and any(folder.iterdir())):
        raise UserError(f"{folder} is taken: move it away, or give this run another name")
    commit = code_version()
    with tempfile.TemporaryDirectory() as scratch:
        working, kept = (ReportJobs(config, root, commit) for root in (scratch, str(folder)))
        _make(config, scratch, working.working_files())
        run_job(replace(working.collect(), outputs=kept.collect().outputs))
        run_job(kept.record())
        if "theory" in config["experiments"]:
            shutil.copy(Path(scratch, layout.THEORY), folder)
        for name, job in working.trial_figures().items():
            run_job(replace(job, outputs=kept.figure(name).outputs))


def rerun_row(config: Settings, name: str, task: str, method: str, trial: int) -> pd.Series:
    """Make one row again, with the settings of the run whose config this is."""
    whole = experiment_of(name, config)
    narrowed = whole.with_settings({"methods": [method], **whole.only(task)})
    one = {"experiments": [name], "first_trial": trial, "trials": 1}
    experiment = experiment_of(name, check_config(config, one, narrowed))
    with tempfile.TemporaryDirectory() as scratch:
        rows = TrialJobs(experiment.config, scratch, commit="").rows(experiment)
        _make(experiment.config, scratch, rows)
        return gather_rows(rows, [experiment]).iloc[0]


def _make(config: Settings, root: str, files: Iterable[str]) -> None:
    jobs = pending_jobs(config, root, files, current=(), commit=code_version())
    for number, job in enumerate(jobs, start=1):
        words = filter(None, [job.stage, job.experiment, job.task, job.method])
        logger.info("Job %d of %d: %s", number, len(jobs), " ".join(words))
        run_job(job)
