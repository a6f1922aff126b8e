"""Teaching an ordinary classifier the Pconf objective, through `sample_weight`.

Each row is given twice: as a positive, and as a negative with weight (1 - r) / r. If a split
inside the classifier parted those twins, it would validate on rows that it had trained on.
"""

import inspect
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.model_selection import BaseCrossValidator, GroupKFold, GroupShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from pconflearn.errors import InvalidValueError
from pconflearn.logits import Floats
from pconflearn.risk import RiskWeights

# What HistGradientBoostingClassifier means by early_stopping="auto".
_AUTO_STOPPING_ROWS = 10_000
_TINIEST_PROBABILITY = 1e-15


class TwinKFold(BaseCrossValidator):  # type: ignore[misc]
    """Folds that keep twins together. It needs no groups passed, so it works at any depth."""

    def __init__(self, n_splits: int = 5) -> None:
        self.n_splits = n_splits

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[tuple[Any, Any]]:
        folds = GroupKFold(self.n_splits, shuffle=True, random_state=0)
        yield from folds.split(X, groups=twin_groups(X, y))


def twin_groups(X: Any, y: Any) -> NDArray[np.intp]:
    """Among rows with equal features, the nth positive and the nth negative get one number.

    Equal positives are interchangeable, so that parts no twins. One group for all equal rows
    would do too, but with few distinct rows it would hide whole categories from training.
    """
    if sparse.issparse(X):
        X = X.tocsr() @ np.random.default_rng(0).random((X.shape[1], 2))
    frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(np.asarray(X))
    hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy()
    rows = pd.DataFrame({"features": hashes, "label": np.asarray(y)})
    rows["nth"] = rows.groupby(["features", "label"]).cumcount()
    return np.asarray(rows.groupby(["features", "nth"], sort=False).ngroup())


def fit_wrapped(estimator: Any, X: Any, weights: RiskWeights) -> Any:
    model = clone(estimator)
    keyword = _weight_keyword(model)
    doubted = np.flatnonzero(weights.negative)
    rows = np.concatenate([np.arange(len(weights.positive)), doubted])
    labels = (np.arange(len(rows)) < len(weights.positive)).astype(np.int64)
    sample_weight = np.concatenate([weights.positive, weights.negative[doubted]])

    held_out = {}
    if _stops_on_held_out_rows(model, len(rows)):
        split = GroupShuffleSplit(1, test_size=model.validation_fraction, random_state=0)
        train, test = next(split.split(rows, groups=rows))
        held_out = {
            "X_val": _safe_indexing(X, rows[test]),
            "y_val": labels[test],
            "sample_weight_val": sample_weight[test],
        }
        rows, labels, sample_weight = rows[train], labels[train], sample_weight[train]
        model.set_params(early_stopping=True)
    else:
        for part in [model, *model.get_params().values()]:
            if hasattr(part, "fit") and hasattr(part, "get_params"):
                _keep_twins_together(part)
    twins = _safe_indexing(X, rows)
    if isinstance(twins, pd.DataFrame | pd.Series):
        twins = twins.reset_index(drop=True)
    return model.fit(twins, labels, **{keyword: sample_weight}, **held_out)


def wrapped_scores(model: Any, X: Any) -> Floats:
    """Log-odds where the model has probabilities; else its own scores; else -1 and 1."""
    if hasattr(model, "predict_proba"):
        chance = np.asarray(model.predict_proba(X), dtype=np.float64)[:, 1]
        return np.asarray(
            special.logit(chance.clip(_TINIEST_PROBABILITY, 1 - _TINIEST_PROBABILITY))
        )
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(X), dtype=np.float64)
    return 2 * np.asarray(model.predict(X), dtype=np.float64) - 1


def _weight_keyword(model: Any) -> str:
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    parameters = inspect.signature(model.fit).parameters
    if "sample_weight" in parameters:
        return "sample_weight"
    passes_on = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    if passes_on and getattr(model, "estimator", None) is not None:  # a search, for instance
        return _weight_keyword(model.estimator)
    if passes_on:
        return "sample_weight"
    raise InvalidValueError(
        f"{type(model).__name__}.fit takes no sample_weight, which carries the confidences: "
        "choose a classifier that does, such as HistGradientBoostingClassifier"
    )


def _stops_on_held_out_rows(model: Any, rows: int) -> bool:
    if not isinstance(model, HistGradientBoostingClassifier) or not model.validation_fraction:
        return False
    stops = rows > _AUTO_STOPPING_ROWS if model.early_stopping == "auto" else model.early_stopping
    return bool(stops)


def _keep_twins_together(part: Any) -> None:
    settings = part.get_params(deep=False)
    if "cv" in settings and not isinstance(folds := settings["cv"], str):
        count = folds if isinstance(folds, int) else getattr(folds, "n_splits", 5)
        part.set_params(cv=TwinKFold(count))
    if not settings.get("validation_fraction"):
        return
    switch = {"early_stopping": False}
    if isinstance(part, GradientBoostingClassifier):
        switch = {"n_iter_no_change": None}  # type: ignore[dict-item]
    (name,) = switch
    if asked := settings.get(name):
        part.set_params(**switch)
    if asked and asked != "auto":
        warnings.warn(
            f"early stopping in {type(part).__name__} is turned off, as its own split would part "
            "a row's two weighted copies. Choose its size with GridSearchCV instead",
            stacklevel=4,
        )
