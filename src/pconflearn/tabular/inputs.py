"""Reading the positives and any population together, without the columns that would leak."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from pconflearn.confidence import DEFAULT_FLOOR, corrected_weights, implied_share
from pconflearn.core.wording import argument
from pconflearn.estimator.encoding import categories, is_blank, learn_columns, trait_columns
from pconflearn.tabular import leaks
from pconflearn.tabular.new_rows import NewRows, open_rows
from pconflearn.tabular.reading import limits
from pconflearn.tabular.reading.cells import text_of
from pconflearn.tabular.reading.survey import (
    Roles,
    SurveyTable,
    read_survey,
    read_weights,
    require_fair_weights,
)
from pconflearn.tabular.reading.table import ReadOptions

# With no share stated, a column is judged as if the share might be the implied one, within these.
_SHARES_TO_SUPPOSE = (0.6, 0.75)


@dataclass(frozen=True)
class Population:
    rows: NewRows
    features: pd.DataFrame
    weights: pd.Series | None
    # Blank where a row has no rater.
    raters: pd.Series | None


def _read_population(
    path: Path,
    sheet: str | None,
    survey: SurveyTable,
    optional: Collection[str],
    options: ReadOptions,
) -> Population:
    """It need not have the features that are `optional`, nor the positives' shared traits."""
    options = replace(options, sheet=sheet, sheet_option="--population-sheet")
    columns = learn_columns(survey.features, survey.kinds, survey.units)
    needed = [column for column in columns if column.name not in optional]
    others = [*(c for c in columns if c.name in optional), *trait_columns(survey.traits)]
    roles = survey.roles
    parts, weights, raters, count = [], [], [], 0
    further = filter(None, [roles.weight, roles.rater])
    with open_rows(path, options, needed, others, {}, further) as rows:
        table = rows.table
        weight, rater = (name and table.find(name) for name in (roles.weight, roles.rater))
        for chunk in rows.chunks(f"Reading {path.name}"):
            count += len(chunk.cells)
            limits.require_fits_in_memory(count + len(survey.features), len(rows.columns))
            parts.append(chunk.features)
            if weight:
                weights.append(read_weights(table, rows.parser, chunk.cells[[weight]]))
            if rater:
                names = categories(text_of(chunk.cells[rater]))
                raters.append(names.mask(names == ""))
    if roles.weight and not weight:
        table.log.note(f"It has no column {roles.weight!r}, so its rows weigh the same.")
    if roles.rater and not rater:
        table.log.note(
            f"It has no column {roles.rater!r}, so its rows are held out with a rater only where "
            "their other columns show which."
        )
    all_weights, all_raters = (
        pd.concat(pieces) if pieces else None for pieces in (weights, raters)
    )
    require_fair_weights(table, all_weights)
    return Population(rows, pd.concat(parts), all_weights, all_raters)


def read_inputs(
    path: Path,
    roles: Roles,
    population_path: Path | None,
    population_sheet: str | None,
    shares: tuple[float, float] | None,
    options: ReadOptions,
) -> tuple[SurveyTable, Population | None]:
    """`shares` are the lowest and the highest that were stated."""
    survey, population = read_survey(path, roles, options), None
    leaking = leaks.suspects(survey)
    if population_path:
        population = _read_population(population_path, population_sheet, survey, leaking, options)
        everyone = population.features
        # What is known of everyone was not made from the positives' answers.
        known = {name for name in everyone if is_blank(everyone[name]).mean() < 0.5}
        leaking = {n: why for n, why in leaking.items() if why != leaks.COPY or n not in known}
        highest = shares[1] if shares else _supposed_share(survey)
        leaking = leaks.leaks(survey, everyone, population.weights, highest) | leaking
    leaking = {
        name: why
        for name, why in leaking.items()
        if name not in survey.wanted or (population and name not in population.features)
    }
    for name, why in leaking.items():
        survey.log.warn(
            "copied_confidence" if why == leaks.COPY else "leak",
            name,
            f"Column {name!r} is left out, as {why}. If it is real, and is known in the same way "
            f"for everyone before the outcome, add --use {argument(name)}.",
        )
    survey = survey.without(leaking)
    if population:
        population.rows.table.log.forget(leaking)
        population.rows.refuse_drift(shares and shares[0], unused=leaking)
    return survey, population


def _supposed_share(survey: SurveyTable) -> float:
    implied = implied_share(corrected_weights(survey.confidence.to_numpy(), DEFAULT_FLOOR))
    return sorted([implied, *_SHARES_TO_SUPPOSE])[1]
