"""Judging a model on rows whose outcomes are known, and recalibrating it to them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import StratifiedKFold

from pconflearn.assessment import Estimate
from pconflearn.core.errors import UserError
from pconflearn.core.logits import Floats, to_confidence
from pconflearn.tabular.model import Costs, TableModel
from pconflearn.tabular.outcomes import Outcomes
from pconflearn.tabular.reading.account import Concern, concerns_that_hold

_Z = stats.norm.ppf(0.975)
_LIFT_AT = (0.05, 0.1, 0.2, 0.5)
_BINS = 10
_ROWS_PER_BIN = 20
_FOLDS = 5
_FEWEST_TO_RECALIBRATE = 10


@dataclass(frozen=True)
class Evaluation:
    """With survey weights, the intervals are those of an equally informative plain sample."""

    outcomes: Outcomes
    costs: Costs | None

    def mean(self, values: Floats) -> float:
        return float(np.average(values, weights=self.outcomes.weights))

    @property
    def share(self) -> float:
        return self.mean(self.outcomes.is_positive)

    @property
    def chances(self) -> Floats:
        return to_confidence(self.outcomes.log_odds)

    @property
    def is_right(self) -> Floats:
        return np.asarray(self.outcomes.predictions == self.outcomes.is_positive, np.float64)

    @property
    def accuracy(self) -> Estimate:
        return _wilson(self.mean(self.is_right), _effective(self.outcomes.weights))

    @property
    def constant_accuracy(self) -> float:
        return max(self.share, 1 - self.share)

    @property
    def accuracy_gain(self) -> Estimate:
        """Over always giving the commoner answer, paired by row."""
        return self._mean_interval(
            self.is_right - (self.outcomes.is_positive == (self.share > 0.5))
        )

    @property
    def recall(self) -> float:
        return self.mean(self.is_right * self.outcomes.is_positive) / self.share

    @property
    def precision(self) -> float | None:
        called = self.mean(self.outcomes.predictions)
        return self.recall * self.share / called if called else None

    @property
    def balanced_accuracy(self) -> float:
        specificity = self.mean(self.is_right * (1 - self.outcomes.is_positive)) / (1 - self.share)
        return (self.recall + specificity) / 2

    @cached_property
    def auc(self) -> Estimate:
        """With the standard error of Hanley and McNeil (Radiology, 1982)."""
        known = self.outcomes
        area = float(roc_auc_score(known.is_positive, known.log_odds, sample_weight=known.weights))
        m, n = (_effective(known.weights[known.is_positive == side]) for side in (1, 0))
        # A perfect ranking of a few rows must not look certain.
        a = (area * min(m, n) + 0.5) / (min(m, n) + 1)
        variance = a * (1 - a) + (m - 1) * (a / (2 - a) - a * a)
        variance += (n - 1) * (2 * a * a / (1 + a) - a * a)
        margin = float(_Z * np.sqrt(variance / (m * n)))
        return Estimate(area, max(area - margin, 0.0), min(area + margin, 1.0))

    def brier(self, chances: Floats) -> float:
        return self.mean(np.square(chances - self.outcomes.is_positive))

    @cached_property
    def gains(self) -> tuple[Floats, Floats]:
        """From the best row down: the share of rows taken, and of positives found. Ties share."""
        known = self.outcomes
        false, found, _ = roc_curve(known.is_positive, known.log_odds, sample_weight=known.weights)
        return self.share * found + (1 - self.share) * false, found

    @property
    def lift(self) -> list[dict[str, float]]:
        found = np.interp(_LIFT_AT, *self.gains).tolist()
        return [
            {"top": top, "positives_found": own, "lift": own / top}
            for top, own in zip(_LIFT_AT, found, strict=True)
        ]

    @property
    def lift_among_least_likely(self) -> list[dict[str, float]]:
        """From the worst row up. The negatives there are those that the best rows leave out."""
        taken = 1 - np.array(_LIFT_AT)
        negatives_taken = (taken - self.share * np.interp(taken, *self.gains)) / (1 - self.share)
        return [
            {"bottom": bottom, "negatives_found": own, "lift": own / bottom}
            for bottom, own in zip(_LIFT_AT, (1 - negatives_taken).tolist(), strict=True)
        ]

    def calibration(self, chances: Floats) -> list[dict[str, float]]:
        """For groups of about equal size, the mean probability and the share that was positive."""
        count = np.clip(len(chances) // _ROWS_PER_BIN, 1, _BINS)
        rows = pd.DataFrame({"p": chances, "y": self.outcomes.is_positive})
        rows["w"] = self.outcomes.weights
        bins = []
        for _, own in rows.groupby(np.ceil(rows["p"].rank(pct=True) * count)):
            predicted, observed = np.average(own[["p", "y"]], axis=0, weights=own["w"]).tolist()
            _, low, high = _wilson(observed, _effective(own["w"].to_numpy()))
            shares = {"predicted": predicted, "observed": observed, "low": low, "high": high}
            bins.append({"rows": len(own), **shares})
        return bins

    @property
    def cost_per_row(self) -> dict[str, float] | None:
        if not self.costs:
            return None
        at_stake = np.where(self.outcomes.is_positive, *self.costs[::-1])
        return {
            "model": self.mean(at_stake * (1 - self.is_right)),
            "always_positive": (1 - self.share) * self.costs.false_positive,
            "always_negative": self.share * self.costs.false_negative,
        }

    @property
    def concerns(self) -> list[Concern]:
        known, excess = self.outcomes, self._mean_interval(self.chances - self.outcomes.is_positive)
        rarer = int(min(known.is_positive.sum(), (1 - known.is_positive).sum()))
        found = concerns_that_hold(
            reversed=(
                self.auc.high < 0.5,
                f"The ranking is the wrong way round. If {known.positive!r} is not the class of "
                "the training rows, name the other value with --positive.",
            ),
            few_outcomes=(
                rarer < 30,
                f"Only {rarer} rows have the rarer outcome, so these figures are rough.",
            ),
            miscalibrated=(
                self.auc.low > 0.5 and (excess.low > 0 or excess.high < 0),
                f"The probabilities average {self.mean(self.chances):.1%}, where {self.share:.1%} "
                "were positive. If these rows are a fair sample, --recalibrate corrects that.",
            ),
        )
        return [*known.table.account.concerns, *found]

    def _mean_interval(self, values: Floats) -> Estimate:
        mean, weights = self.mean(values), self.outcomes.weights
        margin = float(_Z * np.linalg.norm(weights * (values - mean)) / weights.sum())
        return Estimate(mean, mean - margin, mean + margin)


@dataclass(frozen=True)
class Recalibration:
    model: TableModel
    # Each row's probability, by a correction that was fitted to the other rows.
    held_out: Floats


def recalibrate(model: TableModel, known: Outcomes) -> Recalibration:
    """By a straight line in the log-odds (Platt scaling), which leaves the ranking as it is."""
    if np.bincount(known.is_positive.astype(int)).min() < _FEWEST_TO_RECALIBRATE:
        raise UserError(
            f"recalibrating needs {_FEWEST_TO_RECALIBRATE} rows of each outcome, and does better "
            "with hundreds: add rows, or leave out --recalibrate"
        )

    def line(rows: NDArray[np.intp]) -> tuple[float, float]:
        weights = known.weights[rows] / known.weights.mean()
        # Just enough of a penalty to keep the slope finite where the outcomes are separated.
        fitted = LogisticRegression(C=100, tol=1e-8).fit(
            known.log_odds[rows, None], known.is_positive[rows], sample_weight=weights
        )
        return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])

    slope, intercept = line(np.arange(len(known.log_odds)))
    if slope <= 0 or not np.ptp(known.log_odds):
        raise UserError(
            "cannot recalibrate: higher probabilities do not go with more positives in these "
            "rows. Check --outcome and --positive"
        )
    held_out = np.empty(len(known.log_odds))
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=0)
    for train, test in folds.split(held_out, known.is_positive):
        held_out[test] = np.polyval(line(train), known.log_odds[test])
    a, b = slope * model.calibration[0], slope * model.calibration[1] + intercept
    model = replace(model, calibration=(a, b))
    if model.miss_rate is None:  # the decision follows the new probability
        is_cautious = model.cautious_offset is not None
        threshold = -b / a - (model.cautious_offset or 0)
        model = replace(model, threshold=threshold, caution=model.caution if is_cautious else None)
    called = known.predictions if model.miss_rate else (held_out > 0).astype(np.float64)
    gain = Evaluation(replace(known, predictions=called), None).accuracy_gain
    verdict = "better" if gain.low > 0 else "cannot tell" if gain.high > 0 else "not better"
    return Recalibration(replace(model, verdict=verdict), to_confidence(held_out))


def _effective(weights: Floats) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _wilson(share: float, size: float) -> Estimate:
    pull = _Z**2 / size
    margin = _Z * np.sqrt(max(share * (1 - share), 0) / size + pull / (4 * size))
    low, high = ((share + pull / 2 + side * margin) / (1 + pull) for side in (-1, 1))
    return Estimate(share, float(min(low, share)), float(max(high, share)))
