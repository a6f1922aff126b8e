"""Figures that are drawn from an experiment's table."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.planning.gaussian_designs import level_of, setup_of, sweep_of
from pconflearn.experiments.report.canvas import colour
from pconflearn.experiments.report.labels import SWEEP_LABELS, label, task_label
from pconflearn.experiments.report.poster import CREDIT, beside_poster
from pconflearn.plotting import new_figure


def plot_noise(experiment: Experiment, summary: pd.DataFrame) -> Figure:
    return _against(experiment, summary.assign(x=summary["task"].map(level_of)), "Noise sd")


def plot_sweep(experiment: Experiment, summary: pd.DataFrame, sweep: str) -> Figure:
    sweeps, values = zip(*map(sweep_of, summary["task"]), strict=True)
    cells = summary.assign(x=values)[np.equal(sweeps, sweep)]
    figure = _against(experiment, cells, SWEEP_LABELS[sweep])
    ticks = sorted(cells["x"].unique())
    for axes in figure.axes:
        axes.set_xscale("log" if sweep in ("size", "floor", "skew") else "linear")
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.minorticks_off()
    return figure


def _against(experiment: Experiment, cells: pd.DataFrame, x_label: str) -> Figure:
    """Accuracy against the column `x`, in a panel for each setup."""
    cells, setups = cells.sort_values("x"), experiment.section["setups"]
    figure = new_figure(2.3)
    panels = figure.subplots(1, len(setups), sharey=True, squeeze=False)[0]
    for axes, setup in zip(panels, setups, strict=True):
        for method in experiment.table_methods:
            line = cells[(cells["task"].map(setup_of) == setup) & (cells["method"] == method)]
            axes.errorbar(
                line["x"],
                line["mean"].to_numpy(),
                line["sd"].fillna(0).to_numpy(),
                color=colour(method),
                marker="o",
                markersize=3,
                capsize=2,
                linewidth=1,
                label=label(method),
            )
        axes.set(title=f"Setup {setup}", xlabel=x_label)
    panels[0].set_ylabel("Test accuracy (%)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    return figure


def plot_poster(experiment: Experiment, summary: pd.DataFrame) -> Figure:
    both = beside_poster(experiment, summary)
    tasks, methods = list(both["task"].unique()), list(both["method"].unique())
    figure = new_figure(1.3 + 0.2 * len(tasks))
    if both.empty:
        figure.text(0.5, 0.6, "This run has none of the poster's cells.", ha="center")
        return figure
    panels = figure.subplots(1, len(methods), sharey=True, squeeze=False)[0]
    for axes, method in zip(panels, methods, strict=True):
        cells = both[both["method"] == method]
        heights = np.array([tasks.index(task) for task in cells["task"]])
        for prefix, shift, shade, marker, name in (
            ("", -0.16, colour("pconf"), "o", "Ours"),
            ("poster_", 0.16, "#666666", "s", f"Poster ({CREDIT})"),
        ):
            axes.errorbar(
                cells[f"{prefix}mean"].to_numpy(),
                heights + shift,
                xerr=cells[f"{prefix}sd"].fillna(0).to_numpy(),
                fmt=marker,
                color=shade,
                markersize=3,
                linewidth=1,
                label=name,
            )
        axes.set(title=label(method), xlabel="Test accuracy (%)")
        axes.grid(axis="y", color="#EEEEEE")
    panels[0].set_yticks(range(len(tasks)), [task_label(experiment.name, task) for task in tasks])
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure
