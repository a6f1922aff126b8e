"""Boosted trees for any `RowLoss`, by LightGBM, whose later versions read its models."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pconflearn.core.errors import UserError
from pconflearn.core.logits import Floats

if TYPE_CHECKING:  # predicting with a line needs no scikit-learn, which is slow to import
    from pconflearn.estimator.logistic import Features, RowLoss

LEAF_ROWS = 40
_MAX_ROUNDS = 600
_PATIENCE_ROUNDS = 25
_SETTINGS = {
    "objective": "none",
    "metric": "none",
    "learning_rate": 0.1,
    # Small trees with large leaves: a few heavily weighted rows must not get leaves of their own.
    "num_leaves": 8,
    "min_data_in_leaf": LEAF_ROWS,
    "lambda_l2": 5.0,
    "max_delta_step": 5.0,
    "max_bin": 63,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,
    # On a busy machine, several threads spend their time waiting on each other.
    "num_threads": 1,
    "verbosity": -1,
}


class Trees(NamedTuple):
    # A `lightgbm.Booster`, or None if nothing was worth a split.
    booster: Any
    intercept: float

    def scores(self, features: Features) -> Floats:
        if self.booster is None:
            return np.full(features.shape[0], self.intercept)
        return np.asarray(raw_scores(self.booster, features) + self.intercept)


def raw_scores(booster: Any, features: Features, **options: bool) -> Any:
    return booster.predict(features, raw_score=True, num_threads=1, **options)


def load_booster(text: str) -> Any:
    return _lightgbm().Booster(model_str=text)


def fit_trees(features: Features, objective: RowLoss, rounds: int) -> Trees:
    growth = _Growth(features, objective)
    for _ in range(rounds):
        growth.add_tree()
    return growth.first(rounds)


def search_rounds(
    features: Features, objective: RowLoss, splits: Sequence[tuple[Any, Any]]
) -> tuple[int, list[Trees]]:
    """The number of trees with the lowest held-out objective, and each split's model of as many."""
    growths = [
        _Growth(features[train], objective.take(train), features[test]) for train, test in splits
    ]
    scores, losses = np.empty(features.shape[0]), []
    while True:
        for growth, (_, test) in zip(growths, splits, strict=True):
            scores[test] = growth.held_out_scores()
        losses.append(objective.risk(scores)[0])
        rounds = int(np.argmin(losses))
        if len(losses) > min(_MAX_ROUNDS, rounds + _PATIENCE_ROUNDS):
            return rounds, [growth.first(rounds) for growth in growths]
        for growth in growths:
            growth.add_tree()


class _Growth:
    """One model, a tree at a time."""

    def __init__(self, features: Features, objective: RowLoss, held_out: Features = None) -> None:
        lightgbm = _lightgbm()
        self._objective, self._intercept = objective, objective.best_constant()
        data = lightgbm.Dataset(features, params=_SETTINGS).construct()
        self._booster = lightgbm.Booster(_SETTINGS, data)
        # LightGBM fails on a table with nothing to split.
        self._is_finished = not any(map(data.feature_num_bin, range(features.shape[1])))
        if held_out is not None:
            self._booster.add_valid(data.create_valid(held_out, params=_SETTINGS), "held out")

    def add_tree(self) -> None:
        self._is_finished = self._is_finished or self._booster.update(fobj=self._derivatives)

    def held_out_scores(self) -> Floats:
        ((_, _, scores, _),) = self._booster.eval_valid(lambda scores, _: ("", scores, False))
        return np.asarray(scores + self._intercept)

    def first(self, rounds: int) -> Trees:
        if not (rounds and self._booster.num_trees()):
            return Trees(None, self._intercept)
        text = self._booster.model_to_string(num_iteration=rounds)
        return Trees(load_booster(text), self._intercept)

    def _derivatives(self, scores: Floats, _: Any) -> tuple[Floats, Floats]:
        scores = scores + self._intercept
        # LightGBM counts a leaf's rows by their curvatures, so the count is true only if all are
        # equal.
        curvature = max(self._objective.curvatures(scores).mean(), 1e-3)
        return self._objective.risk(scores)[1], np.full(len(scores), curvature)


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise UserError(
            f"LightGBM cannot start ({error}): install OpenMP, which is libgomp1 on Debian and "
            "libomp in Homebrew, or ask for the linear model"
        ) from error
    return lightgbm
