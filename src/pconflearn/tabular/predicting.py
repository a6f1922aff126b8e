"""Scoring a table of any length, a chunk at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pconflearn.core.logits import to_confidence
from pconflearn.estimator.encoding import name_key
from pconflearn.tabular.drivers import main_reasons
from pconflearn.tabular.model import Costs, TableModel
from pconflearn.tabular.new_rows import Chunk, NewRows, open_rows, refuse_drift
from pconflearn.tabular.outputs import is_prediction, require_ours
from pconflearn.tabular.reading.cells import text_of
from pconflearn.tabular.reading.options import ReadOptions
from pconflearn.tabular.reading.table import Table
from pconflearn.tabular.writing import write_table

# Ranks go by it, since probabilities are rounded. No column's name is empty.
_LOG_ODDS = ""


@dataclass(frozen=True)
class Request:
    """What a person wants of the output."""

    id: str | None = None
    keep: Sequence[str] = ()
    costs: Costs | None = None
    rank: bool = False
    top: int | None = None
    reasons: bool = False
    # Ranks run from the least likely row.
    least_likely: bool = False
    # The output may replace any file.
    force: bool = False


def predict_file(
    model: TableModel, source: Path, output: Path, request: Request, options: ReadOptions
) -> tuple[dict[str, int], Table]:
    """Counts the rows `scored`, the `rows` written, and the `positive` and `unusual` of those."""
    id_column = request.id or model.id_column
    others = dict.fromkeys(request.keep, "--keep") | ({id_column: "--id"} if id_column else {})
    counts = Counter(dict.fromkeys(("scored", "rows", "positive", "unusual"), 0))

    def score(rows: NewRows) -> Iterator[pd.DataFrame]:
        for chunk in rows.chunks("Predicting"):
            counts["scored"] += len(chunk.cells)
            yield _predict(model, rows, chunk, id_column, request)
        refuse_drift(rows.table, rows.drifts, options)

    def count(results: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for result in results:
            positive, unusual = (int(result[name].sum()) for name in ("prediction", "unusual"))
            counts.update(rows=len(result), positive=positive, unusual=unusual)
            yield result.drop(columns=_LOG_ODDS)

    with open_rows(source, model.options(options), model.columns, model.traits, others) as rows:
        require_ours("predict", {output: is_prediction(rows.table.names)}, request.force)
        results = score(rows)
        is_ranked = request.rank or request.top
        write_table(output, count(_ranked(results, request) if is_ranked else results))
    return dict(counts), rows.table


def _predict(
    model: TableModel, rows: NewRows, chunk: Chunk, id_column: str | None, request: Request
) -> pd.DataFrame:
    log_odds, is_positive = model.judge(chunk.features, request.costs)
    unusual = rows.unusual_columns(chunk.features)
    ours = {
        "probability": to_confidence(log_odds).round(6),
        "prediction": is_positive.astype(np.int64),
        "unusual": (unusual != "").astype(np.int64),
        "unusual_columns": unusual,
    }
    if request.reasons:
        typed = {
            column.name: text_of(chunk.cells[rows.table.column(column.name)])
            for column in model.columns
        }
        ours["reasons"] = main_reasons(model, chunk.features, typed)
    taken = {*ours, *(["rank"] if request.rank or request.top else [])}

    def copied(name: str, role: str) -> dict[str, pd.Series]:
        own = rows.table.column(name)
        return {f"{own} ({role})" if name_key(own) in taken else own: text_of(chunk.cells[own])}

    result = copied(id_column, "ID") if id_column else {"row": chunk.cells.index}
    taken |= set() if id_column else {"row"}
    result |= ours
    for name in request.keep:
        result |= copied(name, "kept")
    return pd.DataFrame(result | {_LOG_ODDS: log_odds}, index=chunk.cells.index)


def _ranked(results: Iterator[pd.DataFrame], request: Request) -> Iterator[pd.DataFrame]:
    """Equals stay in the file's order. With a `top`, only that many are held."""
    top, is_rising = request.top, request.least_likely

    def best(parts: list[pd.DataFrame]) -> pd.DataFrame:
        return (
            pd.concat(parts).sort_values(_LOG_ODDS, ascending=is_rising, kind="stable").iloc[:top]
        )

    held: list[pd.DataFrame] = []
    for result in results:
        held.append(result)
        if top and sum(map(len, held)) > 2 * top:
            held = [best(held)]
    ranked = best(held)
    ranked.insert(ranked.columns.get_loc("unusual_columns") + 1, "rank", range(1, len(ranked) + 1))
    yield ranked
