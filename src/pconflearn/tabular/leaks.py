"""Columns that give the answer away in training, and would not for the rows to be predicted.

A column that merely predicts well overlaps between the classes. A leak does not: it is the
confidence again, or a row's number, or has values that no positive has and nearly all others do.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pconflearn.core.logits import Floats, to_logit
from pconflearn.estimator.encoding import is_blank, known_values
from pconflearn.tabular.reading.survey import SurveyTable

COPY = "it all but copies the confidence"
_ROWS_TO_JUDGE, _MOST_ROWS = 20, 20_000
_COPY_CORRELATION = 0.98
_NUMBER_NAME = re.compile(r"(?i)(^|[\s_.-])(no|nr|number|key|index)\.?$|#")
# With more different values than this, a number is a measurement and not a status.
_MOST_STATES = 12
# Files are not perfect: this much of a class may break the rule of a leak.
_STRAY_POSITIVES, _STRAY_NEGATIVES = 0.025, 0.15
_ROWS_TO_SEE_AN_EDGE = 100


def suspects(survey: SurveyTable) -> dict[str, str]:
    """What the positives alone show, by column."""
    confidence, reasons = survey.confidence.iloc[:_MOST_ROWS], {}
    ranks = ranks_of(confidence.to_numpy())
    for name, values in survey.features.iloc[:_MOST_ROWS].items():
        if _copies(values, confidence, ranks, kind := survey.kinds[name]):
            reasons[name] = COPY
        elif kind == "number" and _counts_upwards(values):
            reasons[name] = "it counts upwards, like an ID"
    return reasons


def leaks(
    survey: SurveyTable, everyone: pd.DataFrame, weights: pd.Series | None, share: float
) -> dict[str, str]:
    """What the population shows, if at most that share of it is positive."""
    weight = np.ones(len(everyone)) if weights is None else weights.to_numpy()
    positives, reasons = survey.features.assign(**survey.traits), {}
    for name in everyone:
        of_positives = positives[name]
        if reason := next(
            _reasons(of_positives, everyone[name], weight / weight.sum(), share), None
        ):
            reasons[name] = reason
    return reasons


def _reasons(
    positives: pd.Series, everyone: pd.Series, weight: Floats, share: float
) -> Iterator[str]:
    noise = weight @ weight

    def only_positives(of_positives: Any, of_everyone: Any, least: float) -> bool:
        """Whether the population has no more such rows than its positives account for."""
        rate, overall = of_positives.mean(), min(weight @ of_everyone, 1)
        pooled = (rate + overall) / 2
        is_clear = rate - overall > 4 * np.sqrt(
            pooled * (1 - pooled) * (noise + 1 / len(positives))
        )
        allowed = rate * (share + (1 - share) * _STRAY_NEGATIVES)
        margin = 1.5 * np.sqrt(overall * (1 - overall) * noise)
        return bool(rate >= least and is_clear and overall <= allowed + margin)

    if is_blank(everyone).all() or only_positives(~is_blank(positives), ~is_blank(everyone), 0.25):
        yield "it is filled for positives, and for hardly anyone else"
    if positives.dtype.kind != "f" or positives.nunique() <= _MOST_STATES:
        overall = pd.Series(weight).groupby(everyone.to_numpy(), dropna=False).sum()
        rates = (
            positives.value_counts(normalize=True, dropna=False).reindex(overall.index).fillna(0)
        )
        absent = overall.index[
            (rates <= _STRAY_POSITIVES * overall) & (overall * len(positives) >= 5)
        ]
        if only_positives(~positives.isin(absent), ~everyone.isin(absent), 0.9):
            yield "its values alone tell positives from the rest, like a status"
        return
    if only_positives(positives.fillna(0) != 0, everyone.fillna(0) != 0, 0.9):
        yield "it is 0 for nearly everyone but positives"
    if positives.count() >= _ROWS_TO_SEE_AN_EDGE:
        lowest, low, middle, high, highest = positives.quantile([0, 0.1, 0.5, 0.9, 1])
        # A measurement thins out toward its ends. A rule cuts it off.
        beyond = (everyone < lowest) & (low - lowest < (middle - low) / 2)
        beyond |= (everyone > highest) & (highest - high < (high - middle) / 2)
        if only_positives(pd.Series(True, positives.index), ~beyond, 1):
            yield "positives end at a sharp limit in it, and nearly all others lie beyond"


def _copies(values: pd.Series, confidence: pd.Series, ranks: Floats, kind: str) -> bool:
    """`ranks` are the confidences'."""
    if kind == "text":
        if values.nunique() > len(values) / 2:
            return False
        values = confidence.groupby(values).transform("mean")
    pair = np.array([values.to_numpy(), confidence.to_numpy()], dtype=np.float64)
    pair = pair[:, ~np.isnan(pair[0])]
    if pair.shape[1] < _ROWS_TO_JUDGE / 2 or not np.ptp(pair, axis=1).all():
        return False
    ranks = ranks if pair.shape[1] == len(ranks) else ranks_of(pair[1])
    if max(abs(correlation(*pair)), abs(correlation(ranks_of(pair[0]), ranks))) < _COPY_CORRELATION:
        return False
    # What causes the confidence is a line in its log-odds. A copy is nearer to the value itself.
    column, given = pair[:, (pair[1] > 0.02) & (pair[1] < 0.98)]
    if len(np.unique(given)) < 3:
        return len(np.unique(pair[0])) <= _MOST_STATES
    by_log_odds = abs(correlation(column, to_logit(given)))
    is_cause = by_log_odds > abs(correlation(column, given)) + 1e-12
    return not (
        is_cause and (by_log_odds > _COPY_CORRELATION or len(set(column)) > len(set(given)))
    )


def ranks_of(values: Floats) -> Floats:
    """Ties share their mean. SciPy's `rankdata` costs several times as much for each call."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places])


def correlation(first: Floats, second: Floats) -> float:
    """0 if either is constant."""
    if not (np.ptp(first) and np.ptp(second)):
        return 0.0
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / np.sqrt(first @ first) / np.sqrt(second @ second))


def _counts_upwards(values: pd.Series) -> bool:
    if (known_values(values) % 1).any():
        return False
    values = values.dropna()
    count, repeats = len(values), len(values) - values.nunique()
    if count < _ROWS_TO_JUDGE or repeats > count / 50:
        return False
    spread = values.max() - values.min()
    # Measurements this close together would often be equal.
    is_too_distinct = count**2 / (2 * spread) >= 7 + 4 * repeats
    is_even = np.abs((values - values.min()) / spread - values.rank(pct=True)).max() < 0.15
    is_in_order = abs(np.sign(values.diff()).mean()) > 0.9
    return bool(is_too_distinct or (is_even and is_in_order) or _NUMBER_NAME.search(values.name))
