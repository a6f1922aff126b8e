"""Means, and the t-tests that decide which entries are best or equivalent."""

import math

import numpy as np
import pandas as pd
from scipy import special  # not scipy.stats, whose import takes longer than a table

from pconflearn.experiments.planning.experiment import NOT_COMPETING

# Accuracies closer than this differ only by rounding.
_ROUNDING = 1e-9


def p_value(first: pd.Series, second: pd.Series, test: str) -> float:
    """Two-sided, for accuracies indexed by trial. NaN with under two trials, or a failed one."""
    if test == "paired":
        first, second = first.align(second, join="inner")
    if min(len(first), len(second)) < 2 or first.isna().any() or second.isna().any():
        return math.nan
    if test == "welch":
        return welch_p_value(
            (first.mean(), first.std(), len(first)), (second.mean(), second.std(), len(second))
        )
    differences = first - second
    if differences.std() < _ROUNDING:
        return _without_spread(differences.mean())
    return _two_sided(differences.mean() / differences.sem(), len(differences) - 1)


def welch_p_value(first: tuple[float, float, int], second: tuple[float, float, int]) -> float:
    """From each sample's mean, standard deviation and size."""
    if max(first[1], second[1]) < _ROUNDING:
        return _without_spread(first[0] - second[0])
    _, deviations, sizes = np.array([first, second]).T
    variances = deviations**2 / sizes
    freedom = variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum()
    return _two_sided((first[0] - second[0]) / math.sqrt(variances.sum()), freedom)


def _two_sided(t: float, freedom: float) -> float:
    return float(2 * special.stdtr(freedom, -abs(t)))


def _without_spread(difference: float) -> float:
    """The t statistic is 0/0 or x/0 here, which would give NaN or a p made of rounding."""
    return 1.0 if abs(difference) < _ROUNDING else 0.0


def interval(differences: pd.Series, alpha: float) -> tuple[float, float]:
    """The t interval of their mean, at the level 1 - alpha. NaN with under two."""
    if len(differences) < 2:
        return math.nan, math.nan
    reach = special.stdtrit(len(differences) - 1, 1 - alpha / 2) * differences.sem(skipna=False)
    return differences.mean() - reach, differences.mean() + reach


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's correction for testing them all. A test that could not be made stays NaN."""
    ordered = p_values.dropna().sort_values()
    scaled = ordered * np.arange(len(ordered), 0, -1)
    return scaled.cummax().clip(upper=1).reindex(p_values.index)


def outcome(difference: float, p: float, alpha: float) -> str:
    if math.isnan(p):
        return "no test"
    if p >= alpha:
        return "ties"
    return "beats" if difference > 0 else "loses"


def accuracies(rows: pd.DataFrame) -> dict[str, dict[str, pd.Series]]:
    """One experiment's accuracies by task, method and trial. A failed trial is NaN."""
    tasks: dict[str, dict[str, pd.Series]] = {}
    for (task, method), cell in rows.groupby(["task", "method"], sort=False):
        tasks.setdefault(task, {})[method] = cell.set_index("trial")["accuracy"]
    return tasks


def summarise(rows: pd.DataFrame, test: str, alpha: float) -> pd.DataFrame:
    """One row a cell. A cell with a failed trial has no mean, and so cannot be best."""
    cells = []
    for task, methods in accuracies(rows).items():
        means = {name: values.mean(skipna=False) for name, values in methods.items()}
        rivals = [m for m in methods if m not in NOT_COMPETING and not np.isnan(means[m])]
        leader = max(rivals, key=means.__getitem__, default=None)
        for name, values in methods.items():
            p, best = math.nan, False
            if leader is not None and name in rivals:
                if name != leader:
                    p = p_value(values, methods[leader], test)
                best = bool(means[leader] - means[name] < _ROUNDING or p >= alpha)
            sd = values.std(skipna=False)
            cells.append((task, name, means[name], sd, len(values), best, p, values.isna().sum()))
    columns = ["task", "method", "mean", "sd", "n", "best", "p_value", "failed"]
    # Rounded so that the file does not change with the last bits of a library's sums.
    return pd.DataFrame(cells, columns=columns).round({"mean": 8, "sd": 8, "p_value": 10})
