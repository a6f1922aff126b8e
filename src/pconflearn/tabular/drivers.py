"""Which columns drive a model, and which drive one row's probability."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from pconflearn.core.logits import Floats
from pconflearn.core.risk import RiskWeights, logistic_risk
from pconflearn.estimator.logistic import take
from pconflearn.tabular.model import TableModel

_ROWS_TO_SHUFFLE = 5000
_REASONS = 3
# In log-odds: about one point of probability, at most.
_SMALLEST_REASON = 0.05


@dataclass(frozen=True)
class Driver:
    column: str
    # How much the loss grows, as a share of itself, when the column's part is shuffled.
    importance: float
    effect: str


def find_drivers(model: TableModel, features: pd.DataFrame, weights: RiskWeights) -> list[Driver]:
    """It scores the rows once, however many columns they have."""
    rng = np.random.default_rng(0)
    # A few rows are shuffled many times over, and many rows once.
    places = np.resize(np.arange(len(features)), max(len(features), _ROWS_TO_SHUFFLE))
    others, weights = rng.permutation(places), take(weights, places)
    scores = model.judge(features)[0][places]
    loss, drivers = logistic_risk(scores, weights), []
    for column, part in zip(model.columns, model.parts(features).T, strict=True):
        growth = float(logistic_risk(scores - part[places] + part[others], weights) / loss - 1)
        effect = _effect(features[column.name], part, column.kind)
        drivers.append(Driver(column.name, growth, effect))
    return sorted(drivers, key=lambda driver: -driver.importance)


def _effect(values: pd.Series, part: Floats, kind: str) -> str:
    if not np.ptp(part) or values.nunique() < 2:
        return "no effect"
    if kind in ("text", "trait"):
        gains = pd.Series(part, index=values.index)
        by_category = gains.groupby(values.replace("", "(blank)")).agg(["mean", "size"])
        means = by_category.nlargest(10, "size")["mean"]
        return f"most positive for {means.idxmax()}, least for {means.idxmin()}"
    pair = np.array([values, part])[:, values.notna()]
    trend = np.corrcoef(rankdata(pair, axis=1))[0, 1] if np.ptp(pair[1]) else 0
    if not abs(trend) > 0.5:
        return "no single direction"
    more, less = ("later", "earlier") if kind == "date" else ("higher", "lower")
    return f"{more if trend > 0 else less} is more likely positive"


def main_reasons(
    model: TableModel, features: pd.DataFrame, typed: Mapping[str, pd.Series]
) -> pd.Series:
    """The columns that move each row farthest from a typical row of training, and which way."""
    parts = model.parts(features)
    cells = [(column.name, typed[column.name].tolist()) for column in model.columns]
    largest = np.argsort(-np.abs(parts), axis=1, kind="stable")[:, :_REASONS]

    def reason(row: int, place: int) -> str:
        name, values = cells[place]
        value = values[row].strip() or "blank"
        return f"{name} = {value} ({'raises' if parts[row, place] > 0 else 'lowers'})"

    reasons = [
        "; ".join(reason(row, p) for p in places if abs(parts[row, p]) >= _SMALLEST_REASON)
        for row, places in enumerate(largest.tolist())
    ]
    return pd.Series(reasons, index=features.index, dtype="str")
