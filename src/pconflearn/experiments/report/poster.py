"""The figures on the NeurIPS 2018 poster of Ishida, Niu and Sugiyama.

`poster.csv` holds those that we could read. It lacks the noise-free synthetic table, the noise
rows B 0.1 and D 0.1, and the deviations of Supervised on CIFAR-10.
"""

from functools import cache
from pathlib import Path

import pandas as pd

from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.protocol import TRIALS, differs, settings_of

POSTER_FILE = Path(__file__).with_name("poster.csv")
CREDIT = "Ishida, Niu and Sugiyama, NeurIPS 2018"

_STANDARD_ERRORS = 3
_SLACK_POINTS = 0.5
AGREEMENT_RULE = f"{_STANDARD_ERRORS} standard errors of the difference plus {_SLACK_POINTS} points"


@cache
def poster_cells(experiment: str) -> pd.DataFrame:
    """`mean` and `sd`, indexed by task and method."""
    cells = pd.read_csv(POSTER_FILE)
    return cells[cells["experiment"] == experiment].set_index(["task", "method"])[["mean", "sd"]]


def has_posters_tasks(experiment: Experiment) -> bool:
    """With another positive class, a task's name means another pair."""
    positives = [setting for setting in settings_of(experiment) if setting.key == "positive"]
    return not any(differs(setting, setting.used(experiment)) for setting in positives)


def beside_poster(experiment: Experiment, summary: pd.DataFrame) -> pd.DataFrame:
    """Our cells that the poster has too, with `poster_mean`, `poster_sd` and `agrees`."""
    poster = poster_cells(experiment.name).add_prefix("poster_")
    both = summary.join(poster, on=["task", "method"], how="inner")
    variance = both["sd"].fillna(0) ** 2 / both["n"] + both["poster_sd"].fillna(0) ** 2 / TRIALS
    tolerance = _STANDARD_ERRORS * variance**0.5 + _SLACK_POINTS
    both = both.assign(agrees=(both["mean"] - both["poster_mean"]).abs() <= tolerance)
    return both if has_posters_tasks(experiment) else both.iloc[:0]
