"""How good a fit is, from held-out rows, and on what assumption.

With a population the error follows from the share, and needs no confidence to be right. Without
one, nothing in the file can check the confidences, so the interval spans a range of their faults.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats
from sklearn.base import clone

from pconflearn.confidence import corrected_weights, share_shift
from pconflearn.core.logits import Floats
from pconflearn.estimator.classifier import Fitting, PconfClassifier
from pconflearn.estimator.rows import Integers, Positives
from pconflearn.estimator.sources import CONFIDENCE_SHARE_ERROR, Estimate
from pconflearn.population_checks import Concern

_SIGNAL_LEVEL = 0.01
_ROUNDING = 1e-9
# What no row of a sample shows may be true of this many (the rule of three).
_UNSEEN_ROWS = 3
# The true log-odds may be this many times as spread out as the confidences' are.
_SLOPES = (0.5, 1.0, 2.0)
# A share that is given as one number is also tried at odds this many times lower and higher.
_GUESS = 1.5
# Cross-validated rows are not independent: of any two, each trains the model that scores the other.
# With no signal that doubles the variance. With one, on real tables, it adds about half.
_WIDENING_WITH_NO_SIGNAL, _WIDENING = 2**0.5, 1.25
_MANY_RATERS = 100
_NEARLY_EVERYONE = 0.95


class AtShare(NamedTuple):
    """What the same model's estimates would be, if this were the true share."""

    share: float
    error: Estimate
    auc: Estimate | None


@dataclass(frozen=True)
class Assessment:
    """Errors are shares of everyone, positive or negative."""

    error: Estimate
    # The error, less that of the better constant.
    excess_error: Estimate
    share: Estimate
    miss_rate: float
    # That the held-out scores have nothing to do with the confidences, or with the population.
    signal_p_value: float
    assumption: str
    held_out_scores: Floats
    # These need a population. The gain is over the model of the population alone.
    auc: Estimate | None = None
    auc_gain: Estimate | None = None
    confidence_trust: float | None = None
    population_concerns: tuple[Concern, ...] = ()
    # If a share was stated: at it, and on either side.
    by_share: tuple[AtShare, ...] = ()
    # "positive" or "negative", if the model or its confidences give nearly everyone that answer.
    nearly_everyone_is: str | None = None

    @property
    def always_negative_error(self) -> Estimate:
        return self.share

    @property
    def always_positive_error(self) -> Estimate:
        return Estimate(1 - self.share.value, 1 - self.share.high, 1 - self.share.low)

    @property
    def has_signal(self) -> bool:
        return self.signal_p_value < _SIGNAL_LEVEL

    @property
    def verdict(self) -> str:
        if not self.has_signal:
            return "no signal"
        if any(concern.code != "share_too_low" for concern in self.population_concerns):
            return "cannot tell"
        if self.excess_error.high < -_ROUNDING:
            return "better"
        return "not better" if self.excess_error.low > -_ROUNDING else "cannot tell"

    @property
    def beats_constant(self) -> bool:
        return self.verdict == "better"

    @property
    def headline(self) -> str:
        if self.verdict == "no signal":
            return "No signal was found: these rows do not show the model to do better than chance."
        opening = {
            "better": "The model is more accurate than giving everyone the same answer",
            "not better": "The model is no more accurate than giving everyone the same answer, "
            "though it may still rank them well",
            "cannot tell": "One cannot tell from this file whether the model is more accurate "
            "than giving everyone the same answer",
        }[self.verdict]
        doubt = " The warnings put that in doubt." if self.population_concerns else ""
        return f"{opening}. This assumes that {self.assumption}.{doubt}"


def fit_and_assess(
    template: PconfClassifier,
    X: Any,
    confidence: ArrayLike,
    *,
    population: Any = None,
    sample_weight: ArrayLike | None = None,
    population_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    population_groups: ArrayLike | None = None,
) -> tuple[PconfClassifier, Assessment]:
    """A fitted copy of `template`, judged by the cross-validation inside its fit."""
    model = clone(template)
    given = population, sample_weight, population_weight, groups, population_groups
    fitting = model._fit(X, confidence, *given, hold_out=True)
    stated = None
    if model.positive_share is not None:
        stated = Estimate(*(float(of(model.positive_share)) for of in (np.mean, np.min, np.max)))

    @cache
    def assess(share: Estimate | None) -> Assessment:
        if fitting.both is None:
            return _by_confidences(fitting, model.floor, share)
        return _by_population(fitting, share)

    assessment = assess(stated)
    if stated is None:
        return model, assessment
    others = [assess(Estimate(share, share, share)) for share in _plausible_shares(stated)]
    by_share = tuple(AtShare(other.share.value, other.error, other.auc) for other in others)
    return model, replace(assessment, by_share=by_share)


def _plausible_shares(stated: Estimate) -> list[float]:
    if stated.low < stated.high:
        return [stated.low, stated.value, stated.high]
    low, high = special.expit(special.logit(stated.value) + np.log([1 / _GUESS, _GUESS])).tolist()
    return [low, stated.value, high]


def _one_answer(parts_called_positive: list[float]) -> str | None:
    if max(parts_called_positive) >= _NEARLY_EVERYONE:
        return "positive"
    return "negative" if min(parts_called_positive) <= 1 - _NEARLY_EVERYONE else None


def _in_words(share: Estimate) -> str:
    return (
        f"{share.value:.1%}" if share.low == share.high else f"{share.low:.1%} to {share.high:.1%}"
    )


def _by_confidences(fitting: Fitting, floor: float, stated: Estimate | None) -> Assessment:
    positives, solution = fitting.positives, fitting.solution
    assert solution.held_out is not None
    decisions = solution.held_out.scores - solution.threshold
    floor = min(floor, stated.low / 2) if stated else floor
    given = special.logit(positives.confidence.clip(floor, 1 - floor))
    cases = []
    # A confidence's scatter may be all knowledge, or all noise: then its fitted value is nearer.
    for logits in (given, solution.held_out.of_confidence):
        assert logits is not None
        for slope in _SLOPES:
            shifts = [0.0, -CONFIDENCE_SHARE_ERROR, CONFIDENCE_SHARE_ERROR]
            if stated is not None:
                shifts = [
                    share_shift(slope * logits, floor, share, positives.weight)
                    for share in dict.fromkeys(stated)
                ]
            for shift in shifts:
                chances = special.expit(slope * logits + shift)
                cases.append(_if_true(chances, decisions, positives, floor))
    # Those with a slope of 1 and no further shift.
    per_slope = len(cases) // (2 * len(_SLOPES))
    plain = cases[per_slope :: per_slope * len(_SLOPES)]
    error, excess, share, called = (
        _hull(float(np.mean([case[part].value for case in plain])), [case[part] for case in cases])
        for part in range(4)
    )
    assumption = "rows which seem surer are likelier to be positive"
    if stated is None:
        assumption += ", and that the confidences are roughly true chances"
    else:
        share = stated
        assumption = (
            f"{_in_words(stated)} of everyone is positive, and that {assumption}, by roughly as "
            "much as they seem"
        )
    return Assessment(
        _as_share(error),
        excess,
        _as_share(share),
        float(np.average(decisions <= 0, weights=positives.weight)),
        _confidence_p_value(solution.held_out.of_confidence, positives),
        assumption,
        decisions,
        nearly_everyone_is=_one_answer([called.value]),
    )


def _if_true(
    chances: Floats, decisions: Floats, positives: Positives, floor: float
) -> list[Estimate]:
    """The error, its excess over the better constant's, the share, and the part called positive."""
    weights = corrected_weights(chances, floor, 1.0, positives.weight)
    totals = weights.positive + weights.negative
    errors = np.where(decisions > 0, weights.negative, weights.positive)

    def ratio(parts: Floats) -> Estimate:
        value = parts.sum() / totals.sum()
        return _interval(value, [((parts - value * totals) / totals.sum(), positives.rater)])

    excess = errors - min(weights, key=np.sum)
    return [ratio(parts) for parts in (errors, excess, weights.positive, totals * (decisions > 0))]


def _by_population(fitting: Fitting, stated: Estimate | None) -> Assessment:
    positives, both, solution = fitting.positives, fitting.both, fitting.solution
    held_out = solution.held_out
    assert both is not None and held_out is not None and held_out.of_population is not None
    decisions, count = held_out.scores - solution.threshold, len(positives)
    share = stated or solution.share_estimate
    assert share is not None
    everyone = both.weight[count:]

    # A few raters are a few independent cases, on which every choice in the fit was made too.
    raters = np.count_nonzero(np.bincount(positives.rater))
    widening = _WIDENING_WITH_NO_SIGNAL if raters < min(count, _MANY_RATERS) else _WIDENING

    def mean_sum(of_positives: Floats, of_everyone: Floats, constant: float = 0.0) -> Estimate:
        value, parts = constant, []
        for values, weight, rater in (
            (of_positives, positives.weight, positives.rater),
            (of_everyone, everyone, both.rater[count:]),
        ):
            mean = np.average(values, weights=weight)
            value += mean
            parts.append(((values - mean) * weight / weight.sum(), rater))
        return _interval(value, parts, widening)

    # The false positives are those called positive, less the true positives.
    called = (decisions > 0).astype(np.float64)
    errors = [mean_sum(s * (1 - 2 * called[:count]), called[count:]) for s in share]
    # Where hardly a row is called positive, or negative, the sample's own variance is too small.
    unseen = _UNSEEN_ROWS * (share.value / count + 1 / len(everyone))
    errors = [
        _hull(e.value, [e, Estimate(e.value, e.value - unseen, e.value + unseen)]) for e in errors
    ]
    excesses = [
        Estimate(*(value - min(s, 1 - s) for value in error))
        for error, s in zip(errors, share, strict=True)
    ]

    def auc(placements: Floats, chance: float) -> Estimate:
        """From each row's share of wins, of a positive over a row of the population."""
        wins = np.average(placements[:count], weights=positives.weight)
        against_everyone = mean_sum(placements[:count], placements[count:], -wins)
        # A positive wins half the time against the population's own positives.
        cases = [Estimate(*((v - s * chance) / (1 - s) for v in against_everyone)) for s in share]
        return _hull(cases[0].value, cases)

    calls = [called[count:]]
    if stated is None and held_out.of_confidence is not None and not solution.threshold:
        # The estimate of the share starts from these.
        calls.append((held_out.of_confidence[count:] > 0).astype(np.float64))
    placements = _placements(decisions, both.weight, count)
    alone = _placements(held_out.of_population, both.weight, count)
    wins = np.average(placements[:count], weights=positives.weight)
    above_chance = mean_sum(placements[:count], placements[count:], -wins - 0.5)
    assumption = "the population is a fair sample of everyone"
    if solution.share_estimate is None:
        assumption += f", and that {_in_words(share)} of it is positive"
    else:
        assumption += f", of which an estimated {_in_words(share)} is positive"
    return Assessment(
        _as_share(_hull(errors[0].value, errors)),
        _hull(excesses[0].value, excesses),
        share,
        float(np.average(decisions[:count] <= 0, weights=positives.weight)),
        min(
            _p_value(above_chance, widening), _confidence_p_value(held_out.of_confidence, positives)
        ),
        assumption,
        decisions[:count],
        auc=_as_share(auc(placements, 0.5)),
        auc_gain=auc(placements - alone, 0),
        confidence_trust=solution.confidence_trust,
        population_concerns=tuple(fitting.concerns),
        nearly_everyone_is=_one_answer([np.average(call, weights=everyone) for call in calls]),
    )


def _placements(scores: Floats, weight: Floats, positives: int) -> Floats:
    """For each row, the share of its pairs with the other file that the positive wins."""

    def below(of: slice, among: slice) -> Floats:
        order = np.argsort(scores[among])
        ordered = scores[among][order]
        shares = np.append(0, np.cumsum(weight[among][order])) / weight[among].sum()
        sides = [shares[np.searchsorted(ordered, scores[of], side)] for side in ("left", "right")]
        return np.asarray(np.mean(sides, axis=0))

    first, second = slice(positives), slice(positives, None)
    return np.concatenate([below(first, second), 1 - below(second, first)])


def _confidence_p_value(scores: Floats | None, positives: Positives) -> float:
    """Whether the ranks of the held-out scores rise with those of the confidences."""
    if scores is None:
        return 1.0
    products = positives.weight.copy()
    for values in (scores[: len(positives)], positives.confidence):
        ranks = stats.rankdata(values)
        # Within folds: a fold of high confidences has a model that was fitted to lower ones.
        sums = np.bincount(positives.fold, positives.weight * ranks)
        products *= ranks - (sums / np.bincount(positives.fold, positives.weight))[positives.fold]
    return _p_value(_interval(products.sum(), [(products, positives.rater)]), 1.0)


def _interval(
    value: float, parts: list[tuple[Floats, Integers]], widening: float = 1.0
) -> Estimate:
    """From samples, each with its rows' influences on the value, and their raters.

    A rater who is in two samples counts once, with the sum of both influences.
    """
    influences, raters = map(np.concatenate, zip(*parts, strict=True))
    by_rater = np.bincount(raters, influences)[np.bincount(raters) > 0]
    variance = len(by_rater) * by_rater.var(ddof=1)
    freedom = min(np.count_nonzero(np.bincount(of_sample)) for _, of_sample in parts) - 1
    margin = widening * stats.t.ppf(0.975, freedom) * np.sqrt(variance)
    return Estimate(float(value), float(value - margin), float(value + margin))


def _p_value(estimate: Estimate, widening: float) -> float:
    """Against a true value of 0 or less, from an interval of cross-validated scores."""
    margin = (estimate.high - estimate.value) * _WIDENING_WITH_NO_SIGNAL / widening
    error = margin / stats.norm.ppf(0.975)
    if error < 1e-12:
        return float(estimate.value < _ROUNDING)
    return float(stats.norm.sf(estimate.value / error))


def _hull(value: float, cases: list[Estimate]) -> Estimate:
    return Estimate(value, min(case.low for case in cases), max(case.high for case in cases))


def _as_share(estimate: Estimate) -> Estimate:
    return Estimate(*np.clip(estimate, 0, 1).tolist())
