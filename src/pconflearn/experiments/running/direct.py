"""Running trials on machines that have no Snakemake. Nothing is cached."""

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd

from pconflearn.errors import UserError
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.config import check_config
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.planning.provenance import code_version
from pconflearn.experiments.planning.report_jobs import ReportJobs
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from pconflearn.experiments.running.progress import pending_jobs
from pconflearn.experiments.running.workers import run_job, run_jobs
from pconflearn.experiments.trials_table import gather_rows


def run_trials(config: Settings, folder: Path, cores: int = 1) -> None:
    """Write the run's rows, its record and its figures of single trials to `folder`."""
    if config["name"] == layout.REFERENCE or (folder.exists() and any(folder.iterdir())):
        raise UserError(f"{folder} is taken: move it away, or give this run another name")
    commit = code_version()
    with tempfile.TemporaryDirectory() as scratch:
        working, kept = (ReportJobs(config, root, commit) for root in (scratch, str(folder)))
        _make(config, scratch, working.working_files(), cores)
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


def _make(config: Settings, root: str, files: Iterable[str], cores: int = 1) -> None:
    run_jobs(pending_jobs(config, root, files, current=(), commit=code_version()), cores)
