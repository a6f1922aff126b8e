"""Write the reproduction report, as LaTeX and as one HTML page."""

import base64

import pandas as pd

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.project import TEMPLATES
from pconflearn.experiments.report.document import build_document
from pconflearn.experiments.report.render import render
from pconflearn.experiments.report.tables import read_summary
from pconflearn.experiments.run_record import read_record
from pconflearn.experiments.trials_table import read_trials
from pconflearn.files import write_text


def run(job: Job) -> None:
    config = job.settings["config"]
    document = build_document(
        config,
        {name: read_summary(job.input(f"summary_{name}")) for name in config["experiments"]},
        pd.read_csv(job.input("claims"), dtype=str, keep_default_na=False),
        read_trials(job.input("trials")),
        read_record(job.input("record")),
    )
    images = {
        figure.name: base64.b64encode(job.input(f"{figure.name}_png").read_bytes()).decode()
        for section in document.sections
        for figure in section.figures
    }
    for name in ("tex", "html"):
        template = TEMPLATES / f"{job.output(name).name}.j2"
        write_text(job.output(name), render(template, document=document, images=images))
