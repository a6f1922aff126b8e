"""Turns the library's description of each job into Snakemake's directives."""

import json
import shlex
import sys
from functools import cache
from pathlib import Path

PROJECT = Path(workflow.basedir)
# A checkout runs its own library, whichever copy of the package is installed.
SOURCE = PROJECT / "src"
sys.path.insert(0, str(SOURCE))

from pconflearn.errors import UserError
from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.planning import layout
from pconflearn.experiments.planning.config import check_config
from pconflearn.experiments.planning.cost import job_cost
from pconflearn.experiments.planning.experiment import Experiment, chosen_experiments
from pconflearn.experiments.planning.provenance import code_version
from pconflearn.experiments.planning.trial_jobs import TrialJobs

SETTINGS = check_config(config, PROJECT)
ROOT = f"results/{SETTINGS['name']}"
SCRIPTS = PROJECT / "workflow/scripts"
CPU_ENV = str(PROJECT / "envs/cpu.yaml")
EXPERIMENTS = chosen_experiments(SETTINGS)
trial_jobs = TrialJobs(SETTINGS, ROOT, SCRIPTS, code_version(PROJECT))


class Stage:
    """The directives of a rule whose jobs `describe` gives, from the rule's wildcards."""

    def __init__(self, describe, **fixed):
        self._name = describe.__name__
        self._describe = cache(describe)
        self._fixed = fixed

    def job(self, wildcards):
        return self._describe(**self._fixed, **dict(wildcards.items()))

    def inputs(self, wildcards):
        return self.job(wildcards).inputs

    def settings(self, wildcards):
        return json.dumps(self.job(wildcards).settings, sort_keys=True)

    def command(self, wildcards, output):
        words = [sys.executable, SCRIPTS / f"{self._name}.py"]
        return f"PYTHONPATH={SOURCE} {shlex.join(map(str, words))} <<< {shlex.quote(self.job(wildcards).to_json())}"

    def _cost(self, wildcards):
        job = self.job(wildcards)
        return job_cost(self._name, job, Experiment(job.experiment, SETTINGS))

    def mem_mb(self, wildcards, attempt):
        return self._cost(wildcards).megabytes_to_request(attempt)

    def runtime(self, wildcards, attempt):
        return self._cost(wildcards).minutes_to_request(attempt)
