"""What positives and a sample of everyone say together, with no confidence.

Where f(x) is the probability of being positive, positives are f(x) / share times as dense as
everyone. So the chance that a row came from the positives' file depends on f alone, and has a
likelihood (Lancaster and Imbens, 1996). Wrong confidences cannot bias it, so it can judge them.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from pconflearn.core.logits import Floats

# The log-odds of the shares that are tried.
_SHARE_GRID = np.arange(-7, 5.01, 0.25)
# Half the 95% point of chi-squared.
_PROFILE_DROP = 1.92
# The same, with three degrees of freedom: two weights and the share.
_MIXTURE_DROP = 3.91
# In log-odds: how far off a share is, typically, if read from confidences (a factor of e in the
# odds), or from a likelihood whose logistic curve is only roughly the true one.
CONFIDENCE_SHARE_ERROR = 1.0
CURVE_SHARE_ERROR = 0.3
# The spread of the prior about an expected share. It is narrower than the confidences' error, to
# offset the likelihood's own error at low shares.
_PRIOR_SHARE_ERROR = 0.5


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float


class PULikelihood:
    """A `RowLoss`: minus the log-likelihood of which file each row came from."""

    def __init__(self, is_positive: NDArray[np.bool_], weight: Floats, share: float) -> None:
        self.is_positive, self.weight, self.share = is_positive, weight, share
        self._log_ratio = np.log(weight[is_positive].sum() / weight[~is_positive].sum() / share)
        self._positive_weight = weight * is_positive

    @property
    def evidence(self) -> float:
        """Unequal weights carry less evidence than their sum (Kish's sample size)."""
        return float(self.weight.sum() / (self.weight @ self.weight))

    def take(self, rows: Any) -> "PULikelihood":
        return PULikelihood(self.is_positive[rows], self.weight[rows], self.share)

    def at(self, share: float) -> "PULikelihood":
        return PULikelihood(self.is_positive, self.weight, share)

    def best_constant(self) -> float:
        return float(special.logit(self.share))

    def losses(self, scores: Floats) -> Floats:
        log_odds = special.log_expit(scores) + self._log_ratio
        return np.asarray(
            self.weight * np.logaddexp(0, log_odds) - self._positive_weight * log_odds
        )

    def risk(self, scores: Floats) -> tuple[float, Floats]:
        log_chance = special.log_expit(scores)
        chance = np.exp(log_chance)
        odds = chance * np.exp(self._log_ratio)
        loss = self.weight @ np.log1p(odds) - self._positive_weight @ (log_chance + self._log_ratio)
        slopes = (self.weight * odds / (1 + odds) - self._positive_weight) * (1 - chance)
        return float(loss) / len(scores), slopes

    def curvatures(self, scores: Floats) -> Floats:
        """Their expectation, which is never negative."""
        chance = special.expit(scores)
        odds = chance * np.exp(self._log_ratio)
        return np.asarray(self.weight * odds * np.square((1 - chance) / (1 + odds)))


class Mixture(NamedTuple):
    weights: Floats
    intercept: float
    # Minus the log of the posterior density.
    loss: float


def mix(scores: Floats, likelihood: PULikelihood, start: Mixture | None = None) -> Mixture:
    """The likeliest weights, none negative, for columns of held-out log-odds.

    A unit normal prior about their mean decides only where the rows cannot.
    """
    rows, width = scores.shape
    even, centre = np.full(width, 1 / width), scores.mean(axis=0)
    centred = scores - centre
    evidence = likelihood.evidence

    def objective(point: Floats) -> tuple[float, Floats]:
        risk, slopes = likelihood.risk(centred @ point[:-1] + point[-1])
        away = point[:-1] - even
        gradient = np.append(evidence * (slopes @ centred) + away, evidence * slopes.sum())
        return evidence * rows * risk + away @ away / 2, gradient

    origin = np.append(even, likelihood.best_constant())
    if start is not None:
        origin = np.append(start.weights, start.intercept + start.weights @ centre)
    bounds = [(0, None)] * width + [(-50, 50)]
    result = optimize.minimize(objective, origin, jac=True, method="L-BFGS-B", bounds=bounds)
    return Mixture(result.x[:-1], float(result.x[-1] - result.x[:-1] @ centre), float(result.fun))


def population_shift(scores: Floats, weight: Floats, share: float) -> float:
    """What to add to everyone's log-odds, for their mean probability to be the share."""
    target = special.logit(share)
    return float(
        optimize.brentq(
            lambda shift: np.average(special.expit(scores + shift), weights=weight) - share,
            target - scores.max() - 1,
            target - scores.min() + 1,
            xtol=1e-6,
        )
    )


class ShareProfile:
    """How well the best mixture of these held-out scores fits the two files, at each share.

    It rules out high shares firmly, and low ones only through the curve's shape, so its own
    maximum is a poor guess.
    """

    def __init__(self, scores: Floats, likelihood: PULikelihood) -> None:
        mixture, losses = None, []
        for logit in _SHARE_GRID:
            mixture = mix(scores, likelihood.at(special.expit(logit)), mixture)
            losses.append(mixture.loss)
        self._logits = np.linspace(_SHARE_GRID[0], _SHARE_GRID[-1], 1201)
        self._losses = np.interp(self._logits, _SHARE_GRID, losses)
        self._ends = self._logits[self._losses <= self._losses.min() + _PROFILE_DROP][[0, -1]]

    def refutes(self, scores: Floats, likelihood: PULikelihood) -> bool:
        """Whether these log-odds, as they stand, fit clearly worse than the best mixture."""
        loss = likelihood.evidence * likelihood.losses(scores).sum()
        return bool(loss > self._losses.min() + _MIXTURE_DROP)

    def likeliest(self, expected: float | None) -> float:
        prior = 0.0
        if expected is not None:
            # Confidences that are refuted must not pull the harder, the more wrong they are.
            centre = np.clip(special.logit(expected), *self._ends)
            prior = np.square((self._logits - centre) / _PRIOR_SHARE_ERROR) / 2
        return float(special.expit(self._logits[np.argmin(self._losses + prior)]))

    def estimate(self, share: float, is_from_confidences: bool) -> Estimate:
        """With the profile interval, widened for the curve's shape."""
        value, reach = special.logit(share), 2 * CONFIDENCE_SHARE_ERROR
        low, high = self._ends + np.array([-2, 2]) * CURVE_SHARE_ERROR
        if is_from_confidences:
            low, high = max(low, value - reach), min(high, value + reach)
        return Estimate(share, *special.expit([min(low, value), max(high, value)]).tolist())
