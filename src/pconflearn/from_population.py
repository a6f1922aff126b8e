"""Fitting with a population: a model of each source, blended as far as each proves itself."""

from dataclasses import replace

import numpy as np
from scipy import stats

from pconflearn.confidence import corrected_weights, miss_rate_threshold, tempered
from pconflearn.from_confidences import Knowledge, fit_robustly
from pconflearn.learning import Learner, bounded_scores
from pconflearn.logistic import Objective, sample_rows
from pconflearn.logits import Floats, to_confidence
from pconflearn.risk import RiskWeights, label_weights
from pconflearn.rows import Positives, Rows
from pconflearn.solution import Blend, HeldOut, Solution
from pconflearn.sources import SourceLikelihood, estimate_share, mix, population_shift

# Where fewer rows than this get one of the answers, their number says little of the share.
_FEWEST_TO_AGREE_ON = 0.02


def fit_with_population(
    learner: Learner, positives: Positives, both: Rows, stated: Knowledge
) -> Solution:
    """`both` is the positives, then the population."""
    is_positive = np.arange(len(both)) < len(positives)
    sources = SourceLikelihood(is_positive, both.weight, stated.share or 0.5)
    sample = sample_rows(len(both))

    weights = corrected_weights(positives.confidence, stated.floor, 1.0, positives.weight)
    confidence_model, of_confidence, columns = None, None, []
    if np.ptp(positives.confidence):
        soft_labels = tempered(weights, 1)
        folds = learner.cross_fit(positives, soft_labels)
        confidence_model = learner.fit(positives.features, soft_labels, folds.strength)
        of_confidence = folds.held_out_scores(both)
        columns.append(of_confidence)

    # Telling the two files apart needs no share, and any classifier can do it.
    target: RiskWeights | Objective = label_weights(is_positive).times(both.weight)
    share_estimate = None
    if stated.share is None or learner.is_wrapped:
        folds = learner.cross_fit(both, target)
        of_population = folds.held_out_scores(both)
    if stated.share is None:
        scores, expected = np.column_stack([*columns, of_population])[sample], None
        if weights.negative.any():
            alone = fit_robustly(learner, positives, replace(stated, miss_rate=None), False)
            scores_alone = bounded_scores(alone.confidence_model, both.features)[sample]
            expected = _share_that_agrees(scores_alone, scores, sources.take(sample))
        share_estimate = estimate_share(scores, sources.take(sample), expected)
        sources = sources.at(share_estimate.value)
    if not learner.is_wrapped:  # these can fit the log-odds themselves
        target = sources
        folds = learner.cross_fit(both, target)
        of_population = folds.held_out_scores(both)
    strength = folds.strength

    scores = np.column_stack([*columns, of_population])
    mixture = mix(scores[sample], sources.take(sample))
    blended = scores @ mixture.weights
    shift = population_shift(blended[~is_positive], both.weight[~is_positive], sources.share)
    blended += shift
    threshold = 0.0
    if stated.miss_rate is not None:
        threshold = miss_rate_threshold(blended[is_positive], stated.miss_rate, positives.weight)
    spreads = mixture.weights * stats.iqr(scores[~is_positive], axis=0, rng=(5, 95))
    return Solution(
        confidence_model,
        sources.share,
        strength,
        HeldOut(blended, of_confidence, of_population),
        population_model=learner.fit(both.features, target, strength),
        blend=Blend(float(mixture.weights[:-1].sum()), float(mixture.weights[-1]), shift),
        confidence_trust=float(spreads[:-1].sum() / (spreads.sum() or 1)),
        share_estimate=share_estimate,
        threshold=threshold,
    )


def _share_that_agrees(alone: Floats, scores: Floats, sources: SourceLikelihood) -> float:
    """The share at which the blend calls as many rows positive as the confidences alone would.

    Starting there, a population changes the decisions only as far as it has evidence to.
    """
    is_everyone = ~sources.is_positive
    weight = sources.weight[is_everyone]
    mean_chance = np.average(to_confidence(alone[is_everyone]), weights=weight).clip(1e-3, 1 - 1e-3)
    called = np.average(alone[is_everyone] > 0, weights=weight)
    if min(called, 1 - called) < _FEWEST_TO_AGREE_ON:
        return float(mean_chance)
    blended = scores[is_everyone] @ mix(scores, sources.at(mean_chance)).weights
    boundary = np.quantile(blended, 1 - called, weights=weight, method="inverted_cdf")
    return float(np.average(to_confidence(blended - boundary), weights=weight))
