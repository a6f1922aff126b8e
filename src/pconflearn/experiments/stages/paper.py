"""Write the reproduction report, as LaTeX and as one HTML page."""

import base64

import pandas as pd

from pconflearn.experiments.job import Job
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.planning.project import TEMPLATES
from pconflearn.experiments.report.document import build_document
from pconflearn.experiments.report.our_tables import read_results
from pconflearn.experiments.report.render import render
from pconflearn.experiments.report.tables import read_summary
from pconflearn.experiments.run_record import read_record
from pconflearn.experiments.trials_table import read_trials
from pconflearn.files import write_text


def run(job: Job) -> None:
    config = job.settings["config"]
    results, comparisons = {}, {}
    for experiment in chosen_experiments(config):
        if (name := f"summary_{experiment.name}") in job.inputs:
            results[experiment.name] = read_results(experiment, job.input(name))
        if (name := f"comparison_{experiment.name}") in job.inputs:
            comparisons[experiment.name] = read_summary(job.input(name))
    document = build_document(
        config,
        results,
        comparisons,
        pd.read_csv(job.input("claims"), dtype=str, keep_default_na=False),
        read_trials(job.input("trials")),
        read_record(job.input("record")),
    )
    images = {
        figure.name: base64.b64encode(job.input(f"{figure.name}_png").read_bytes()).decode()
        for section in document.paper.sections + document.ours.sections
        for figure in section.figures
    }
    for name in ("tex", "html"):
        template = TEMPLATES / f"{job.output(name).name}.j2"
        write_text(job.output(name), render(template, document=document, images=images))
