"""An experiment's LaTeX table."""

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.report.our_tables import main_table, read_results
from pconflearn.experiments.report.render import latex_table
from pconflearn.files import write_text


def run(job: Job) -> None:
    experiment = experiment_of(job.experiment, job.settings["config"])
    table = main_table(experiment, read_results(experiment, job.input("summary")))
    write_text(job.output("table"), latex_table(table))
