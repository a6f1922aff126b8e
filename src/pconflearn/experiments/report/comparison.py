"""Methods that are not the paper's, set against a baseline trial by trial."""

import json
import math
from collections.abc import Iterator

import pandas as pd

from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.experiment import NOT_COMPETING, Experiment
from pconflearn.experiments.planning.project import REFERENCE_ROWS
from pconflearn.experiments.protocol import scale_note
from pconflearn.experiments.report.statistics import (
    accuracies,
    holm,
    interval,
    outcome,
    p_value,
)
from pconflearn.experiments.trials_table import experiment_rows, read_trials

# In place of a task. It has a space, which no task has.
ALL_TASKS = "all tasks"
_COUNTS = {"wins": "beats", "ties": "ties", "losses": "loses"}


def compare(rows: pd.DataFrame, experiment: Experiment) -> pd.DataFrame:
    """One row for each compared method and task, then one for the mean of its tasks."""
    statistics = experiment.config["statistics"]
    own = accuracies(experiment_rows(rows, experiment))
    name, source = statistics["baseline"], "this run"
    if name in experiment.methods:
        baseline = {task: methods[name] for task, methods in own.items()}
    else:
        baseline, source = _from_reference(experiment, name), "reference"
    cells = pd.DataFrame(_cells(experiment, own, baseline))

    competes = ~cells["method"].isin(NOT_COMPETING)
    is_task = cells["task"] != ALL_TASKS
    cells["p_holm"] = holm(cells["p_value"].where(is_task & competes))
    deciding = cells["p_holm"].where(is_task, cells["p_value"]).where(competes)
    cells["outcome"] = [
        outcome(difference, p, statistics["alpha"])
        for difference, p in zip(cells["difference"], deciding, strict=True)
    ]
    for column, word in _COUNTS.items():
        tasks = (is_task & (cells["outcome"] == word)).groupby(cells["method"]).transform("sum")
        cells[column] = cells[column].where(is_task, tasks)
    labelled = cells.assign(baseline=name, baseline_source=source, note=scale_note(experiment))
    # Rounded so that the file does not change with the last bits of a library's sums.
    return labelled.round(8)


def _from_reference(experiment: Experiment, method: str) -> dict[str, pd.Series]:
    """The committed rows that this run would have made, had it run that method."""
    if not REFERENCE_ROWS.exists() or not experiment.method(method).applies:
        return {}
    rows = read_trials(REFERENCE_ROWS)
    wanted = {
        "experiment": [experiment.name],
        "task": experiment.tasks,
        "method": [method],
        "trial": list(experiment.trial_numbers),
    }
    rows = rows[rows[list(wanted)].isin(wanted).all(axis=1)]
    expected = {task: experiment.trial_settings(task, method) for task in experiment.tasks}
    matches = [json.loads(row.settings) == expected[row.task] for row in rows.itertuples()]
    return {task: methods[method] for task, methods in accuracies(rows.loc[matches]).items()}


def _cells(
    experiment: Experiment, own: dict[str, dict[str, pd.Series]], baseline: dict[str, pd.Series]
) -> Iterator[Settings]:
    alpha, nothing = experiment.config["statistics"]["alpha"], pd.Series(dtype=float)
    for method in experiment.compared_methods:
        pairs = {
            task: (own[task][method], baseline.get(task, nothing)) for task in experiment.tasks
        }
        pairs[ALL_TASKS] = (
            _mean_by_trial([first for first, _ in pairs.values()]),
            _mean_by_trial([second for _, second in pairs.values()]),
        )
        for task, (first, second) in pairs.items():
            yield {"task": task, "method": method, **_paired(first, second, alpha)}


def _mean_by_trial(tasks: list[pd.Series]) -> pd.Series:
    return pd.concat(tasks, axis=1, join="inner").mean(axis=1, skipna=False)


def _paired(first: pd.Series, baseline: pd.Series, alpha: float) -> Settings:
    ours, theirs = first.align(baseline, join="inner")
    differences = (ours - theirs).round(8)
    failed = int(first.isna().sum() + theirs.isna().sum())
    low, high = (math.nan, math.nan) if failed else interval(differences, alpha)
    return {
        "mean": first.mean(skipna=False),
        "sd": first.std(skipna=False),
        "n": len(first),
        "baseline_mean": theirs.mean(skipna=False),
        "pairs": len(differences),
        "difference": math.nan if failed else differences.mean(),
        "low": low,
        "high": high,
        "p_value": math.nan if failed else p_value(ours, theirs, "paired"),
        "wins": int((differences > 0).sum()),
        "ties": int((differences == 0).sum()),
        "losses": int((differences < 0).sum()),
        "failed": failed,
    }
