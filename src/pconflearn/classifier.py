"""The scikit-learn estimator."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import KFold
from sklearn.utils import Tags, _safe_indexing, get_tags
from sklearn.utils.metadata_routing import UNUSED
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from pconflearn.caution import Caution, cautious_miss_rate, estimate_caution
from pconflearn.confidence import (
    DEFAULT_FLOOR,
    NOT_LABELS,
    check_confidence,
    check_fraction,
    corrected_weights,
    implied_share,
    miss_rate_threshold,
    share_exponent,
)
from pconflearn.errors import InvalidValueError
from pconflearn.logistic import Linear, choose_strength, fit_linear, take
from pconflearn.logits import Floats, to_confidence
from pconflearn.risk import RiskWeights, zero_one_risk
from pconflearn.wrapping import fit_wrapped, wrapped_scores


class PconfClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier that is trained on positive examples and their confidences.

    Parameters
    ----------
    estimator : classifier or None
        Any classifier whose `fit` takes `sample_weight`. None is a linear model.
    C : float or None
        The linear model's inverse regularisation, on standardised features. None chooses it by
        cross-validation on the positives.
    floor : float
        A lower confidence is raised to this, as its weight (1 - r) / r would swamp the rest.
    positive_share : float or None
        The share of positives in the population. The confidences are raised to the power at
        which they imply it. With this or `miss_rate`, the linear model also takes each score's
        standard error off it, which counts against rows that are far from every positive.
    miss_rate : float or None
        The share of positives that may be called negative. The threshold is moved to meet it.
    cv : int
        Folds for choosing `C` and the threshold.
    random_state : int, RandomState or None
        Shuffles the rows into folds.

    Attributes
    ----------
    classes_ : always [0, 1]; 1 is the class of the training rows.
    coef_, intercept_, C_ : the linear model, in the features' own units.
    estimator_ : the fitted copy of `estimator`, if there is one.
    threshold_ : what `decision_function` subtracts from the model's score.
    exponent_ : the power of the confidences; 1 with no `positive_share`.
    positive_share_ : the share of positives that the confidences imply, after that power.
    n_floored_ : how many confidences were under `floor`.
    """

    # The confidence stands where y does; it is not metadata to be routed.
    __metadata_request__fit: ClassVar = {"confidence": UNUSED}
    __metadata_request__score: ClassVar = {"confidence": UNUSED}

    def __init__(
        self,
        estimator: Any = None,
        *,
        C: float | None = None,
        floor: float = DEFAULT_FLOOR,
        positive_share: float | None = None,
        miss_rate: float | None = None,
        cv: int = 5,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.C = C
        self.floor = floor
        self.positive_share = positive_share
        self.miss_rate = miss_rate
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, confidence: ArrayLike) -> Self:
        """Each row of `X` is a positive; `confidence` is p(positive | row), in the same order."""
        self._check_settings()
        X = self._features(X, reset=True)
        given = _confidences(X, confidence)
        if len(given) < 2:
            raise InvalidValueError(f"fitting needs at least 2 rows, not {len(given)} sample(s)")
        if (given == 1).all():
            raise InvalidValueError(f"every confidence is 1, like a class label. {NOT_LABELS}")
        if (given == given[0]).all():
            warnings.warn("all confidences are equal, so the model is a constant", stacklevel=2)
        self.exponent_ = 1.0
        if self.positive_share is not None:
            self.exponent_ = share_exponent(given, self.floor, self.positive_share)
        weights = corrected_weights(given, self.floor, self.exponent_)
        self.positive_share_ = implied_share(weights)
        self.n_floored_ = int(np.sum(given < self.floor))

        folds = KFold(min(self.cv, len(given)), shuffle=True, random_state=self.random_state)
        if self.estimator is None:
            self.C_ = self.C or choose_strength(X, weights, folds)
        model, self.caution_ = self._fit_model(X, weights)
        if self.estimator is None:
            self.coef_, self.intercept_ = model.slopes[None], np.array([model.intercept])
        else:
            self.estimator_ = model
        self.threshold_ = 0.0
        if self.miss_rate is not None or self.caution_ is not None:
            self.threshold_ = self._threshold(X, weights, folds)
        self.classes_ = np.array([0, 1])
        return self

    def decision_function(self, X: Any) -> Floats:
        """Above 0 for a positive."""
        check_is_fitted(self, "classes_")
        is_linear = self.estimator is None
        model = Linear(self.coef_[0], self.intercept_[0]) if is_linear else self.estimator_
        scores, errors = _scores(model, self.caution_, self._features(X, reset=False))
        return scores - errors - self.threshold_

    def predict_proba(self, X: Any) -> Floats:
        scores = self.decision_function(X)
        return np.column_stack([to_confidence(-scores), to_confidence(scores)])

    def predict(self, X: Any) -> NDArray[np.int64]:
        return (self.decision_function(X) > 0).astype(np.int64)

    def score(self, X: Any, confidence: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy over both classes, estimated from positives and their confidences alone."""
        scores = self.decision_function(X)
        weights = corrected_weights(_confidences(scores, confidence), self.floor, self.exponent_)
        if sample_weight is not None:
            factors = column_or_1d(sample_weight)
            weights = RiskWeights(factors * weights.positive, factors * weights.negative)
        everyone = np.mean(weights.positive + weights.negative)
        return 1 - float(zero_one_risk(scores, weights) / everyone)

    def _fit_model(self, X: Any, weights: RiskWeights) -> tuple[Any, Caution | None]:
        if self.estimator is not None:
            return fit_wrapped(self.estimator, X, weights), None
        linear = fit_linear(X, weights, self.C_)
        if self.positive_share is None and self.miss_rate is None:
            return linear, None
        return linear, estimate_caution(X, weights, linear.scores(X), self.C_)

    def _threshold(self, X: Any, weights: RiskWeights, folds: KFold) -> float:
        # Held-out scores, since a model scores its own training rows too kindly.
        held_out = [
            _scores(
                *self._fit_model(_safe_indexing(X, train), take(weights, train)),
                _safe_indexing(X, test),
            )
            for train, test in folds.split(weights.positive)
        ]
        scores, errors = np.concatenate(held_out, axis=1)
        miss_rate = self.miss_rate or cautious_miss_rate(scores, errors, self.positive_share_)
        return miss_rate_threshold(scores - errors, miss_rate)

    def _features(self, X: Any, reset: bool) -> Any:
        if self.estimator is None:
            return validate_data(self, X, reset=reset, accept_sparse="csr", dtype=np.float64)
        # Text, categories and missing values are for the wrapped classifier to judge.
        if sparse.issparse(X):
            X = X.tocsr()
        elif not hasattr(X, "columns"):
            X = np.asarray(X)
        if len(X.shape) == 1 and X.dtype.kind in "fiub":
            return validate_data(self, X, reset=reset)  # raises the usual advice to reshape
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _check_settings(self) -> None:
        check_fraction("floor", self.floor)
        for name in ("positive_share", "miss_rate"):
            if getattr(self, name) is not None:
                check_fraction(name, getattr(self, name))
        if not (isinstance(self.cv, Integral) and self.cv >= 2):
            raise InvalidValueError(f"cv must be a number of folds, 2 or more, not {self.cv!r}")
        if self.C is not None and not (isinstance(self.C, Real) and self.C > 0):
            raise InvalidValueError(f"C must be above 0, or None to choose it, not {self.C!r}")
        if self.C is not None and self.estimator is not None:
            raise InvalidValueError("C is for the default linear model: set it on the estimator")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags


def _scores(model: Any, caution: Caution | None, X: Any) -> tuple[Floats, Floats]:
    """The model's scores, and what caution takes off each."""
    scores = model.scores(X) if isinstance(model, Linear) else wrapped_scores(model, X)
    return scores, np.zeros_like(scores) if caution is None else caution.score_errors(X)


def _confidences(X: Any, confidence: ArrayLike) -> Floats:
    values = check_confidence(column_or_1d(confidence, warn=True))
    check_consistent_length(X, values)
    return values
