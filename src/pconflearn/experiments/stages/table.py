"""An experiment's LaTeX table."""

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.planning.project import TEMPLATES
from pconflearn.experiments.report.render import render
from pconflearn.experiments.report.tables import accuracy_table, read_summary
from pconflearn.files import write_text


def run(job: Job) -> None:
    experiment = Experiment(job.experiment, job.settings["config"])
    table = accuracy_table(experiment, read_summary(job.input("summary")))
    write_text(job.output("table"), render(TEMPLATES / "table.tex.j2", table=table))
