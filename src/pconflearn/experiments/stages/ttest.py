"""An experiment's means, deviations and t-tests."""

from pconflearn.experiments.gaussians import SETUPS
from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.protocol import scale_note
from pconflearn.experiments.report.statistics import summarise
from pconflearn.experiments.trials_table import experiment_rows, read_trials, write_csv


def run(job: Job) -> None:
    experiment = experiment_of(job.experiment, job.settings["config"])
    rows = experiment_rows(read_trials(job.input("trials")), experiment)
    statistics = experiment.config["statistics"]
    rows = rows[rows["method"].isin(experiment.table_methods)]
    summary = summarise(rows, statistics["test"], statistics["alpha"])
    summary["note"] = scale_note(experiment)
    if experiment.name == "synthetic":
        bayes = {task: round(SETUPS[task].bayes_accuracy(), 4) for task in experiment.tasks}
        summary["bayes"] = summary["task"].map(bayes)
    write_csv(job.output("summary"), summary)
