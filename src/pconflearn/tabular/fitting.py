"""Fitting a table's model through `PconfClassifier`, and cross-validating the whole procedure."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import KFold

from pconflearn.classifier import PconfClassifier
from pconflearn.errors import InvalidValueError, UserError
from pconflearn.logistic import take
from pconflearn.logits import Floats
from pconflearn.tabular.assessment import Assessment, Driver, assess, find_drivers
from pconflearn.tabular.diagnosis import Diagnosis
from pconflearn.tabular.encoding import Column, encode, learn_columns
from pconflearn.tabular.model_file import TableModel
from pconflearn.tabular.progress import progress
from pconflearn.tabular.trees import BoostedTrees

FOLDS = 5


@dataclass(frozen=True)
class Fit:
    kind: str
    miss_rate: float | None
    model: TableModel
    # Each row's score, from a model that did not see it.
    held_out_scores: Floats
    assessment: Assessment
    drivers: list[Driver]


def fit_table(diagnosis: Diagnosis, kind: str, miss_rate: float | None) -> Fit:
    survey = diagnosis.survey
    columns = learn_columns(survey.features, survey.kinds)
    if not sum(column.width for column in columns):
        raise UserError("every category is too rare to learn from: add rows, or group categories")
    matrix, confidence = encode(columns, survey.features), survey.confidence.to_numpy()
    template = PconfClassifier(
        BoostedTrees() if kind == "trees" else None,
        floor=diagnosis.floor,
        positive_share=diagnosis.stated_share,
        miss_rate=miss_rate,
    )
    scores = np.empty(len(confidence))
    with warnings.catch_warnings(), progress("Fitting", FOLDS + 1, "models") as bar:
        warnings.filterwarnings("ignore", "all confidences are equal")  # the diagnosis says so
        final = clone(template).fit(matrix, confidence)
        bar.update()
        for train, test in KFold(FOLDS, shuffle=True, random_state=0).split(confidence):
            try:
                fitted = clone(template).fit(matrix[train], confidence[train])
            except InvalidValueError as error:
                raise UserError(
                    "too few rows have a confidence under 1 to cross-validate a model with these "
                    "settings: collect more doubtful rows, or leave out --positive-share"
                ) from error
            scores[test] = fitted.decision_function(matrix[test])
            bar.update()
    drivers = find_drivers(
        _table_model(fitted, columns, None),
        survey.features.iloc[test],
        take(diagnosis.weights, test),
        fitted.threshold_,
    )
    model = _table_model(final, columns, survey.roles.id)
    return Fit(kind, miss_rate, model, scores, assess(scores, diagnosis.weights), drivers)


def _table_model(
    fitted: PconfClassifier, columns: list[Column], id_column: str | None
) -> TableModel:
    if fitted.estimator is None:
        offset = float(fitted.intercept_[0]) - fitted.threshold_
        caution = fitted.caution_ and [field.tolist() for field in fitted.caution_]
        return TableModel(columns, id_column, offset, fitted.coef_[0].tolist(), None, caution)
    trees = fitted.estimator_.booster_.model_to_string()
    return TableModel(columns, id_column, -fitted.threshold_, None, trees)
