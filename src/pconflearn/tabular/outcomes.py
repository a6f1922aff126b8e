"""Reading rows whose outcomes are known, and scoring them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pconflearn.core.errors import UserError
from pconflearn.core.logits import Floats
from pconflearn.core.wording import listed
from pconflearn.estimator.encoding import name_key
from pconflearn.tabular.model import Costs, TableModel
from pconflearn.tabular.new_rows import open_rows, refuse_drift
from pconflearn.tabular.reading.cells import BLANK
from pconflearn.tabular.reading.options import ReadOptions
from pconflearn.tabular.reading.parsing import answers
from pconflearn.tabular.reading.survey import read_weights
from pconflearn.tabular.reading.table import Table

_YES = {"1", "+1", "yes", "y", "true", "t", "positive"}
_NO = {"0", "-1", "no", "n", "false", "f", "negative"}


@dataclass(frozen=True)
class OutcomeRoles:
    column: str
    # The value that means positive, if it is not plain.
    positive: str | None = None
    weight: str | None = None


@dataclass(frozen=True)
class Outcomes:
    table: Table
    # The values that are counted as positive.
    positive: str
    # These four have an entry for each row with an outcome. The first two are 0 or 1.
    is_positive: Floats
    predictions: Floats
    log_odds: Floats
    weights: Floats


def read_outcomes(
    model: TableModel, path: Path, roles: OutcomeRoles, costs: Costs | None, options: ReadOptions
) -> Outcomes:
    if name_key(roles.column) in (name_key(column.name) for column in model.columns):
        raise UserError(
            f"the model predicts from {roles.column!r}, so that cannot be the outcome. Name "
            "another, or fit again with --ignore"
        )
    others = {roles.column: "--outcome"} | ({roles.weight: "--weight"} if roles.weight else {})
    parts = []
    with open_rows(path, model.options(options), model.columns, [], others) as rows:
        table = rows.table
        for chunk in rows.chunks("Evaluating"):
            outcome = answers(rows.parser.without_missing(chunk.cells[table.column(roles.column)]))
            log_odds, predictions = model.judge(chunk.features, costs)
            part = pd.DataFrame({"outcome": outcome, "called": predictions, "log_odds": log_odds})
            # "None" may be an outcome.
            is_known = ~outcome.isin(BLANK - {"none"})
            table.account.leave_out(part.index[~is_known], "no outcome")
            part = part[is_known].assign(weight=1.0)
            if roles.weight:
                cells = chunk.cells.loc[is_known, [table.column(roles.weight)]]
                part["weight"] = read_weights(table, rows.parser, cells)
            parts.append(part)
    refuse_drift(table, rows.drifts, options)
    known = pd.concat(parts)
    values = set(known["outcome"].unique())
    positive = _positive_values(f"{path}, column {roles.column!r}", values, roles.positive)
    known["outcome"] = known["outcome"].isin(positive)
    columns = (known[name].to_numpy(np.float64) for name in known)
    return Outcomes(table, " or ".join(sorted(positive)), *columns)


def _positive_values(column: str, values: set[str], stated: str | None) -> set[str]:
    names = listed([*map(repr, sorted(values)[:6]), *["more"] * (len(values) > 6)])
    if len(values) < 2:
        raise UserError(
            f"{column} holds {'only ' + names if values else 'no outcome'}: a model can be judged "
            "only on rows of both outcomes"
        )
    is_plain = values <= _YES | _NO and values & _YES and values & _NO
    if len(values) > 2 and not is_plain:
        raise UserError(
            f"{column} holds {names}: an outcome has two values. Name any that mean unknown after "
            "--missing"
        )
    if stated is None:
        if not is_plain:
            raise UserError(f"{column} holds {names}: name the positive one with --positive")
        return values & _YES
    key = answers(pd.Series([stated], dtype="str")).iloc[0]
    if is_plain and key in _YES | _NO:
        return values & (_YES if key in _YES else _NO)
    if key not in values:
        raise UserError(f"{column} holds {names}, not {stated!r}: name one with --positive")
    return {key}
