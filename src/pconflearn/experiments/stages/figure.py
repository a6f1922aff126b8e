"""Draw one figure, in every format."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from pconflearn.experiments.arrays import load_arrays
from pconflearn.experiments.job import Job
from pconflearn.experiments.models import load_models
from pconflearn.experiments.planning.designs import experiment_of
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report import figure_list
from pconflearn.experiments.report.canvas import save_figure
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.trial_plots import plot_boundaries, plot_extremes
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import SplitReader


def run(job: Job) -> None:
    experiment = experiment_of(job.experiment, job.settings["config"])
    planned = figure_list.Figure(job.settings["kind"], experiment, job.task)
    draw = {"boundaries": _boundaries, "extremes": _extremes}.get(planned.kind, _from_table)
    save_figure(draw(job, experiment), planned.note, job.outputs)


def _from_table(job: Job, experiment: Experiment) -> Figure:
    from pconflearn.experiments.report import our_plots, summary_plots
    from pconflearn.experiments.report.our_tables import read_results

    results = read_results(experiment, job.input("summary"))
    if job.settings["kind"] == "excess":
        return our_plots.plot_excess(results, experiment.section["delta"])
    plots: dict[str, Callable[..., Figure]] = {
        "accuracy": summary_plots.plot_noise,
        "poster": summary_plots.plot_poster,
        "sweep": partial(summary_plots.plot_sweep, sweep=job.task),
        "pairs": our_plots.plot_pairs,
        "rules": our_plots.plot_rules,
    }
    return plots[job.settings["kind"]](experiment, results)


def _boundaries(job: Job, experiment: Experiment) -> Figure:
    (trial,) = job.trials
    scorers = {}
    for name in experiment.table_methods:
        model = load_models(job.input(f"models_{name}"))[0][trial]
        if not model.diverged:
            settings = experiment.train_settings(job.task, name)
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
    assert experiment.dataset and experiment.dataset.brightest
    return plot_extremes(
        title, sample.inputs, sample.confidence_logit, experiment.dataset.brightest
    )
