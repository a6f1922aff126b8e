"""Gather every evaluation's rows into trials.csv."""

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.trials_table import gather_rows, write_csv


def run(job: Job) -> None:
    rows = gather_rows(job.inputs.values(), chosen_experiments(job.settings["config"]))
    write_csv(job.output("trials"), rows)
