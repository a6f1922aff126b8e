"""Judge the poster's claims, and ours."""

import pandas as pd

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.report.claims import judge_claims
from pconflearn.experiments.report.our_claims import judge_our_claims
from pconflearn.experiments.theory_table import read_theory
from pconflearn.experiments.trials_table import read_trials, write_csv


def run(job: Job) -> None:
    rows, experiments = read_trials(job.input("trials")), chosen_experiments(job.settings["config"])
    theory = read_theory(job.input("theory")) if "theory" in job.inputs else None
    claims = [judge_claims(rows, experiments), judge_our_claims(rows, theory, experiments)]
    write_csv(job.output("claims"), pd.concat(claims))
