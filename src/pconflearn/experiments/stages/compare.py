"""Set the methods that are not the paper's against the baseline."""

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.report.comparison import compare
from pconflearn.experiments.report.comparison_table import comparison_table
from pconflearn.experiments.report.render import latex_table
from pconflearn.experiments.trials_table import read_trials, write_csv
from pconflearn.files import write_text


def run(job: Job) -> None:
    experiment = experiment_of(job.experiment, job.settings["config"])
    comparison = compare(read_trials(job.input("trials")), experiment)
    write_csv(job.output("csv"), comparison)
    write_text(job.output("tex"), latex_table(comparison_table(experiment, comparison)))
