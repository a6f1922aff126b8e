"""Judge the poster's claims."""

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.experiment import chosen_experiments
from pconflearn.experiments.report.claims import judge_claims
from pconflearn.experiments.trials_table import read_trials, write_csv


def run(job: Job) -> None:
    rows = read_trials(job.input("trials"))
    write_csv(job.output("claims"), judge_claims(rows, chosen_experiments(job.settings["config"])))
