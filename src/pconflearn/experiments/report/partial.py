"""The tables of an unfinished run, as text."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.planning.layout import root_of
from pconflearn.experiments.planning.trial_jobs import TrialJobs
from pconflearn.experiments.protocol import scale_note
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.statistics import summarise
from pconflearn.experiments.report.tables import accuracy_cell
from pconflearn.experiments.trials_table import gather_rows


def tables_so_far(config: Settings, current: Collection[str]) -> str:
    """Only rows in `current` count, so none that a change has made stale."""
    planner = TrialJobs(config, root_of(config["name"]), commit="")
    tables = []
    for experiment in (chosen for chosen in chosen_experiments(config) if chosen.methods):
        paths = [p for p in planner.rows(experiment) if p in current and Path(p).exists()]
        tables.append(_table(experiment, gather_rows(paths, [experiment])))
    key = "Accuracy (%) as mean ± sd, then the trials so far. * marks the best and its equals."
    return "\n\n".join([*tables, key])


def _table(experiment: Experiment, rows: pd.DataFrame) -> str:
    texts = pd.DataFrame("(n=0)", index=experiment.tasks, columns=experiment.methods)
    statistics = experiment.config["statistics"]
    for _, cell in summarise(rows, statistics["test"], statistics["alpha"]).iterrows():
        shown = accuracy_cell(cell, experiment.name)
        mark = "*" if shown.emphasis else ""
        texts.loc[cell["task"], cell["method"]] = f"{mark}{shown.text} (n={cell['n']})"
    expected = texts.size * experiment.trials
    title = f"{label(experiment.name)}: {len(rows)} of {expected} rows. {scale_note(experiment)}"
    return f"{title.strip()}\n{texts.rename(columns=label).to_string()}"
