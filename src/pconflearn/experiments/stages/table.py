"""An experiment's LaTeX table."""

from pathlib import Path

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report.render import render
from pconflearn.experiments.report.tables import accuracy_table, read_summary
from pconflearn.files import write_text


def run(job: Job) -> None:
    experiment = Experiment(job.experiment, job.settings["config"])
    table = accuracy_table(experiment, read_summary(job.input("summary")))
    template = Path(job.options["templates"], "table.tex.j2")
    write_text(job.output("table"), render(template, table=table))
