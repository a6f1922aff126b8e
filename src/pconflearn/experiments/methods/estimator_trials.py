"""Ways to fit what an analyst has, and their scores on rows whose outcomes are known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pconflearn.assessment import Assessment, fit_and_assess
from pconflearn.confidence import DEFAULT_FLOOR, share_shift
from pconflearn.core.logits import Floats, to_confidence, to_logit
from pconflearn.core.risk import label_weights
from pconflearn.estimator.classifier import PconfClassifier
from pconflearn.estimator.logistic import Linear, choose_strength, fit_linear
from pconflearn.estimator.sources import population_shift
from pconflearn.estimator.trees import raw_scores

Booleans = NDArray[np.bool_]
Row = dict[str, Any]


@dataclass(frozen=True)
class Given:
    """All that a method may see. It has no negatives, and no test rows."""

    positives: Floats
    confidence: Floats
    population: Floats
    share: float


class Predictor(NamedTuple):
    decision: Callable[[Floats], Floats]
    probability: Callable[[Floats], Floats]
    # What it says of itself.
    assessment: Assessment | None = None

    @classmethod
    def of_log_odds(cls, log_odds: Callable[[Floats], Floats]) -> "Predictor":
        return cls(log_odds, lambda rows: to_confidence(log_odds(rows)))


def estimator(given: Given, share: bool, population: bool, **settings: Any) -> Predictor:
    model, assessment = fit_and_assess(
        PconfClassifier(positive_share=given.share if share else None, **settings),
        given.positives,
        given.confidence,
        population=given.population if population else None,
    )
    return Predictor(
        model.decision_function, lambda rows: model.predict_proba(rows)[:, 1], assessment
    )


def constant(share: float) -> Predictor:
    return Predictor.of_log_odds(lambda rows: np.full(len(rows), to_logit(share)))


def ridge_on_logits(given: Given) -> Predictor:
    targets = to_logit(given.confidence.clip(DEFAULT_FLOOR, 1 - DEFAULT_FLOOR))
    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-2, 5, 15)))
    fitted = ridge.fit(given.positives, targets).predict(given.positives)
    shift = share_shift(fitted, DEFAULT_FLOOR, given.share)
    return Predictor.of_log_odds(lambda rows: ridge.predict(rows) + shift)


def averaged(given: Given, first: Predictor, second: Predictor) -> Predictor:
    """The mean of two log-odds, shifted to the share."""

    def mean(rows: Floats) -> Floats:
        return (first.decision(rows) + second.decision(rows)) / 2

    shift = population_shift(mean(given.population), np.ones(len(given.population)), given.share)
    return Predictor.of_log_odds(lambda rows: mean(rows) + shift)


def supervised_line(features: Floats, is_positive: Booleans) -> Linear:
    weights = label_weights(is_positive)
    folds = KFold(5, shuffle=True, random_state=0)
    return fit_linear(features, weights, choose_strength(features, weights, folds))


def supervised_trees(features: Floats, is_positive: Booleans) -> Predictor:
    """LightGBM as it comes, with the number of trees cross-validated."""
    import lightgbm

    settings = {"objective": "binary", "learning_rate": 0.05, "num_leaves": 8}
    settings |= {"deterministic": True, "force_col_wise": True, "num_threads": 1, "verbosity": -1}
    data = lightgbm.Dataset(features, is_positive, free_raw_data=False)
    stop = lightgbm.early_stopping(50, verbose=False)
    losses: Any = lightgbm.cv(settings, data, 1000, callbacks=[stop])["valid binary_logloss-mean"]
    booster = lightgbm.train(settings, data, len(losses))
    return Predictor.of_log_odds(lambda rows: raw_scores(booster, rows))


def score(predictor: Predictor, features: Floats, is_positive: Booleans) -> Row:
    """In percent."""
    decisions, chances = predictor.decision(features), predictor.probability(features)
    shares = {
        "accuracy": np.mean((decisions > 0) == is_positive),
        "balanced_accuracy": metrics.balanced_accuracy_score(is_positive, decisions > 0),
        "auc": metrics.roc_auc_score(is_positive, decisions),
        "brier": np.mean(np.square(chances - is_positive)),
        "mean_probability": chances.mean(),
    }
    said = {}
    if (found := predictor.assessment) is not None:
        for name, estimate in (("error", found.error), ("share", found.share)):
            keys = (f"estimated_{name}", f"{name}_low", f"{name}_high")
            shares |= dict(zip(keys, estimate, strict=True))
        shares["confidence_trust"] = found.confidence_trust
        concerns = " ".join(concern.code for concern in found.population_concerns)
        said = {"verdict": found.verdict, "concerns": concerns}
    return {name: None if share is None else 100 * share for name, share in shares.items()} | said
