"""The comparison with the baseline, as a table."""

import math

import pandas as pd

from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.protocol import scale_note
from pconflearn.experiments.registry import AUXILIARY
from pconflearn.experiments.report.comparison import ALL_TASKS
from pconflearn.experiments.report.labels import decimals_for, label, plus_minus, task_label
from pconflearn.experiments.report.tables import Cell, Table
from pconflearn.wording import counted


def comparison_table(experiment: Experiment, comparison: pd.DataFrame) -> Table:
    """A group of rows for each method. The auxiliary classifier is a column beside the others."""
    methods = experiment.compared_methods
    beside = comparison[comparison["method"] == AUXILIARY].set_index("task")["mean"]
    if methods == [AUXILIARY]:
        beside = beside.iloc[:0]
    groups = []
    for method in (name for name in methods if name != AUXILIARY or beside.empty):
        rows: list[list[Cell]] = []
        for _, cell in comparison[comparison["method"] == method].iterrows():
            row = [Cell("" if rows else label(method)), *_row(experiment, cell)]
            rows.append(row + ([Cell(_number(beside[cell["task"]]))] if len(beside) else []))
        groups.append(rows)
    baseline = label(experiment.config["statistics"]["baseline"])
    header = ["Method", "Task", "Accuracy", baseline, "Difference", "Holm p", "W / T / L"]
    header += [label(AUXILIARY)] * bool(len(beside))
    caption = _caption(experiment, comparison, baseline)
    return Table(f"{experiment.name}-comparison", caption, header, groups, word_columns=2)


def _row(experiment: Experiment, cell: pd.Series) -> list[Cell]:
    is_mean = cell["task"] == ALL_TASKS
    task = Cell(ALL_TASKS if is_mean else task_label(experiment.name, cell["task"]))
    spread = plus_minus(cell["mean"], cell["sd"], decimals_for(experiment.name))
    accuracy = Cell("failed" if math.isnan(cell["mean"]) else spread)
    if not cell["pairs"]:
        return [task, accuracy, Cell("no match"), Cell(""), Cell(""), Cell("")]
    if cell["failed"]:
        fault = Cell(f"{cell['failed']} failed")
        return [task, accuracy, Cell(_number(cell["baseline_mean"])), fault, Cell(""), Cell("")]
    difference = f"{cell['difference']:+.2f}"
    if not math.isnan(cell["low"]):
        difference += f" [{cell['low']:+.2f}, {cell['high']:+.2f}]"
    p = cell["p_holm"]
    return [
        task,
        accuracy,
        Cell(_number(cell["baseline_mean"])),
        Cell(difference, cell["outcome"] == "beats"),
        Cell("" if math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"),
        Cell(f"{cell['wins']} / {cell['ties']} / {cell['losses']}"),
    ]


def _number(mean: float) -> str:
    return "failed" if math.isnan(mean) else f"{mean:.2f}"


def _caption(experiment: Experiment, comparison: pd.DataFrame, baseline: str) -> str:
    alpha, source = experiment.config["statistics"]["alpha"], comparison["baseline_source"].iloc[0]
    sentences = [
        f"{label(experiment.name)}, not in the paper: test accuracy (%) over "
        f"{counted(experiment.trials, 'trial')}, against {baseline} on the same trials, from "
        f"{'the reference results' if source == 'reference' else source}.",
        f"The difference has its {100 * (1 - alpha):g}% interval, and is red where a paired t-test "
        f"at {100 * alpha:g}% finds a gain; the tasks' tests have Holm's correction.",
        f"W / T / L counts trials won, tied and lost; for {ALL_TASKS}, tasks, by that test.",
    ]
    if AUXILIARY in experiment.compared_methods:
        sentences.append("Auxiliary made the confidences, and has seen negatives.")
    if (comparison["pairs"] < comparison["n"]).any():
        sentences.append(
            f"The reference has as few as {comparison['pairs'].min()} of these trials with the "
            f"same settings: to pair them all, add {comparison['baseline'].iloc[0]} to methods."
        )
    return " ".join(filter(None, [*sentences, scale_note(experiment)]))
