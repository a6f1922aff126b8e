"""Fitting a table's model through `PconfClassifier`, and judging it."""

from dataclasses import dataclass

import numpy as np

from pconflearn.assessment import Assessment, fit_and_assess
from pconflearn.confidence import corrected_weights
from pconflearn.core.logits import to_confidence
from pconflearn.core.risk import RiskWeights
from pconflearn.core.wording import listed
from pconflearn.estimator.classifier import PconfClassifier
from pconflearn.estimator.encoding import encode, owners_of, trait_columns
from pconflearn.estimator.learning import LINEAR, TREES
from pconflearn.tabular.diagnosis import Diagnosis
from pconflearn.tabular.drivers import Driver, find_drivers
from pconflearn.tabular.model import TableModel
from pconflearn.tabular.reading.account import Concern
from pconflearn.tabular.reading.progress import elapsed

_ROWS_FOR_DRIVERS = 5000
_COLUMNS_NAMED = 5
# A small table of confidences alone can have a real signal that is too faint for a verdict. With a
# share to set its level, a model of it does no harm.
_FAINT_SIGNAL_LEVEL = 0.05


@dataclass(frozen=True)
class Fit:
    kind: str
    model: TableModel
    assessment: Assessment
    concerns: list[Concern]


def fit_table(diagnosis: Diagnosis, kind: str, miss_rate: float | None, missing: list[str]) -> Fit:
    fitted, assessment, centre = _fit(diagnosis, kind, miss_rate)
    survey, is_linear = diagnosis.survey, hasattr(fitted, "coef_")
    used = {column.name for column in diagnosis.columns}
    offset, trees = (float(fitted.intercept_[0]), None) if is_linear else _trees(fitted)
    model = TableModel(
        diagnosis.columns,
        survey.roles.id,
        offset,
        slopes=fitted.coef_[0].tolist() if is_linear else None,
        trees=trees,
        caution=fitted.caution_ and [field.tolist() for field in fitted.caution_],
        threshold=fitted.threshold_,
        miss_rate=miss_rate,
        cautious_offset=fitted.cautious_offset_,
        centre=centre,
        traits=[trait for trait in trait_columns(survey.traits) if trait.name not in used],
        missing=missing,
        verdict=assessment.verdict,
    )
    concerns = _concerns(assessment, diagnosis, kind)
    return Fit(LINEAR if is_linear else TREES, model, assessment, concerns)


def _trees(fitted: PconfClassifier) -> tuple[float, list[tuple[float, str]]]:
    """The offset, and each LightGBM model's weight and text."""
    terms = fitted.blend_.terms(fitted.estimator_, fitted.population_estimator_)
    offset = fitted.blend_.intercept + sum(weight * trees.intercept for weight, trees in terms)
    return offset, [
        (w, trees.booster.model_to_string()) for w, trees in terms if trees.booster and w
    ]


def _fit(
    diagnosis: Diagnosis, kind: str, miss_rate: float | None
) -> tuple[PconfClassifier, Assessment, list[float]]:
    """Also gives the mean of each encoded feature: over everyone, if that is known."""
    survey, population = diagnosis.survey, diagnosis.population
    template = PconfClassifier(
        kind, floor=diagnosis.floor, positive_share=diagnosis.shares, miss_rate=miss_rate
    )
    matrix = reference = encode(diagnosis.columns, diagnosis.features)
    given = {"sample_weight": survey.weights, "groups": survey.raters}
    if population:
        given["population"] = reference = encode(diagnosis.columns, population.features)
        given |= {"population_weight": population.weights, "population_groups": population.raters}
    with elapsed("Fitting"):
        fitted, assessment = fit_and_assess(template, matrix, survey.confidence, **given)
    return fitted, assessment, np.asarray(reference.mean(axis=0)).ravel().tolist()


def drivers_of(diagnosis: Diagnosis, model: TableModel) -> list[Driver]:
    """Over everyone: the population, or else the positives and the negatives they stand for."""
    source = diagnosis.population or diagnosis.survey
    rows = source.features
    if len(rows) > _ROWS_FOR_DRIVERS:
        rows = rows.sample(_ROWS_FOR_DRIVERS, random_state=0)
    chances = to_confidence(model.judge(rows)[0])
    if diagnosis.population:
        weights = RiskWeights(chances, 1 - chances)
    else:
        weights = corrected_weights(chances, diagnosis.floor)
    if source.weights is not None:
        weights = weights.times(source.weights[rows.index].to_numpy())
    return find_drivers(model, rows, weights)


def _concerns(assessment: Assessment, diagnosis: Diagnosis, kind: str) -> list[Concern]:
    concerns, columns = [], diagnosis.columns
    if not assessment.has_signal:
        other = {LINEAR: TREES, TREES: LINEAR}.get(kind)
        message = (
            "On rows that it had not seen, the model is not clearly better than chance "
            f"(p = {assessment.signal_p_value:.2g}). Check that each value of "
            f"{diagnosis.survey.roles.confidence!r} is on its own row, and try more rows or other "
            f"columns{f', or --model {other}' if other else ''}."
        )
        is_faint = diagnosis.shares and assessment.signal_p_value < _FAINT_SIGNAL_LEVEL
        is_fatal = not is_faint or diagnosis.population is not None
        concerns.append(Concern("no_signal", message, is_fatal))
    elif answer := assessment.nearly_everyone_is:
        concerns += diagnosis.request_for_share(f"These confidences make nearly everyone {answer}")
    for found in assessment.population_concerns:
        names = [repr(columns[place].name) for place in owners_of(columns, found.features)]
        where = f" See {listed(names[:_COLUMNS_NAMED])}." if names else ""
        concerns.append(Concern(found.code, found.message + where))
    return concerns
