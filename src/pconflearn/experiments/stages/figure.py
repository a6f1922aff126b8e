"""Draw one figure, in every format."""

from functools import partial

from matplotlib.figure import Figure

from pconflearn.experiments.arrays import load_arrays
from pconflearn.experiments.data.catalog import DATASETS
from pconflearn.experiments.job import Job
from pconflearn.experiments.models import load_models
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report import figure_list
from pconflearn.experiments.report.canvas import save_figure
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.trial_plots import plot_boundaries, plot_extremes
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import SplitReader


def run(job: Job) -> None:
    experiment = Experiment(job.experiment, job.settings["config"])
    planned = figure_list.Figure(job.settings["kind"], experiment, job.task)
    draw = {"boundaries": _boundaries, "extremes": _extremes}.get(planned.kind, _from_table)
    save_figure(draw(job, experiment), planned.note, job.outputs)


def _from_table(job: Job, experiment: Experiment) -> Figure:
    from pconflearn.experiments.report.summary_plots import plot_noise, plot_poster
    from pconflearn.experiments.report.tables import read_summary

    plot = plot_noise if job.settings["kind"] == "accuracy" else plot_poster
    return plot(experiment, read_summary(job.input("summary")))


def _boundaries(job: Job, experiment: Experiment) -> Figure:
    (trial,) = job.trials
    scorers = {}
    for name in experiment.methods:
        model = load_models(job.input(f"models_{name}"))[0][trial]
        if not model.diverged:
            settings = experiment.train_settings(name)
            predict = experiment.method(name).predict
            scorers[name] = partial(predict, model, settings=settings, runtime=Runtime())
    positives, negatives, logits = (
        load_arrays(job.input(name))[f"{trial}/train"]
        for name in ("positives", "negatives", "confidence")
    )
    return plot_boundaries(job.task, positives, negatives, logits, scorers)


def _extremes(job: Job, experiment: Experiment) -> Figure:
    sample = SplitReader(job).sample(job.trials[0], "train")
    pair = f"{label(experiment.section['positive'])} against {label(job.task)}"
    title = f"{label(experiment.name)}: confidence of {pair}"
    brightest = DATASETS[experiment.name].brightest
    return plot_extremes(title, sample.inputs, sample.confidence_logit, brightest)
