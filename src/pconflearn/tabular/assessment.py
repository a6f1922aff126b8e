"""How good a model is and what drives it, judged on held-out positives alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pconflearn.confidence import implied_share
from pconflearn.logistic import take
from pconflearn.logits import Floats
from pconflearn.risk import RiskWeights, logistic_risk
from pconflearn.tabular.model_file import TableModel

# For a 95% interval.
_STANDARD_ERRORS = 1.96
_ROWS_TO_SHUFFLE = 5000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Assessment:
    """Errors are shares of everyone, positive or negative."""

    error: Estimate
    always_positive_error: Estimate
    always_negative_error: Estimate
    # The interval of the difference from the better constant lies wholly under zero.
    beats_constant: bool
    miss_rate: float


@dataclass(frozen=True)
class Driver:
    column: str
    # How much the held-out loss grows, as a share of itself, when the column is shuffled.
    importance: float
    effect: str


def assess(scores: Floats, weights: RiskWeights) -> Assessment:
    totals = weights.positive + weights.negative
    errors = np.where(scores > 0, weights.negative, weights.positive)
    constant = weights.negative if implied_share(weights) >= 0.5 else weights.positive
    return Assessment(
        _share(errors, totals),
        _share(weights.negative, totals),
        _share(weights.positive, totals),
        beats_constant=_ratio(errors - constant, totals).high < 0,
        miss_rate=float(np.mean(scores <= 0)),
    )


def _ratio(parts: Floats, totals: Floats) -> Estimate:
    """A ratio of sums, with its interval by the delta method."""
    value = float(parts.sum() / totals.sum())
    error = float(np.std(parts - value * totals, ddof=1) / totals.mean() / np.sqrt(len(parts)))
    return Estimate(value, value - _STANDARD_ERRORS * error, value + _STANDARD_ERRORS * error)


def _share(parts: Floats, totals: Floats) -> Estimate:
    estimate = _ratio(parts, totals)
    return Estimate(estimate.value, max(estimate.low, 0.0), min(estimate.high, 1.0))


def find_drivers(
    model: TableModel, features: pd.DataFrame, weights: RiskWeights, threshold: float
) -> list[Driver]:
    """By permutation, on rows that the model has not seen. The loss is judged with no threshold."""
    rng = np.random.default_rng(0)
    # A few rows are shuffled many times over, and many rows once.
    places = np.resize(rng.permutation(len(features)), _ROWS_TO_SHUFFLE)
    features, weights = features.iloc[places].reset_index(drop=True), take(weights, places)
    order, scores = rng.permutation(len(places)), model.scores(features) + threshold
    drivers = []
    for column in model.columns:
        values = features[column.name]
        shuffled = features.copy(deep=False)
        shuffled[column.name] = values.array[order]
        changed = model.scores(shuffled) + threshold
        growth = float(logistic_risk(changed, weights) / logistic_risk(scores, weights) - 1)
        drivers.append(Driver(column.name, growth, _effect(values, scores - changed, column.kind)))
    return sorted(drivers, key=lambda driver: -driver.importance)


def _effect(values: pd.Series, added: Floats, kind: str) -> str:
    gains = pd.Series(added, index=values.index)
    if gains.nunique() < 2 or values.nunique() < 2:
        return "no effect"
    if kind == "text":
        by_category = gains.groupby(values.replace("", "(blank)")).agg(["mean", "size"])
        means = by_category.nlargest(10, "size")["mean"]
        return f"most positive for {means.idxmax()}, least for {means.idxmin()}"
    trend = values.corr(gains, "spearman")
    if not abs(trend) > 0.25:
        return "no single direction"
    more, less = ("later", "earlier") if kind == "date" else ("higher", "lower")
    return f"{more if trend > 0 else less} is more likely positive"
