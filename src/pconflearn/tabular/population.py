"""An unlabelled sample of everyone, read by the columns of the positives."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from pconflearn.estimator.encoding import categories, learn_columns, trait_columns
from pconflearn.tabular.drift import Drift
from pconflearn.tabular.new_rows import open_rows
from pconflearn.tabular.reading import limits
from pconflearn.tabular.reading.cells import text_of
from pconflearn.tabular.reading.options import ReadOptions
from pconflearn.tabular.reading.survey import Survey, read_weights, require_fair_weights
from pconflearn.tabular.reading.table import Table


@dataclass(frozen=True)
class Population:
    table: Table
    features: pd.DataFrame
    weights: pd.Series | None
    # Blank where a row has no rater.
    raters: pd.Series | None
    drifts: dict[str, Drift]


def read_population(
    path: Path, sheet: str | None, survey: Survey, optional: Collection[str], options: ReadOptions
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
        table.account.note(f"It has no column {roles.weight!r}, so its rows weigh the same.")
    if roles.rater and not rater:
        table.account.note(
            f"It has no column {roles.rater!r}, so its rows are held out with a rater only where "
            "their other columns show which."
        )
    all_weights, all_raters = (pd.concat(own) if own else None for own in (weights, raters))
    require_fair_weights(table, all_weights)
    return Population(table, pd.concat(parts), all_weights, all_raters, rows.drifts)
