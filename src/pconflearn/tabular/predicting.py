"""Scoring a table of any length, a chunk at a time."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pconflearn.errors import UserError
from pconflearn.files import atomic_path
from pconflearn.logits import to_confidence
from pconflearn.tabular import limits
from pconflearn.tabular.model_file import TableModel
from pconflearn.tabular.options import ReadOptions
from pconflearn.tabular.parsing import Parser
from pconflearn.tabular.progress import with_progress
from pconflearn.tabular.reading import Table, name_key, open_table, without_empty_rows
from pconflearn.wording import listed

OUTPUT_COLUMNS = ("probability", "prediction", "unusual", "unusual_columns")
# A spreadsheet would run it. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d+\.?\d*$)(\s*[-+=@]|[\t\r])")

RowWriter = Callable[[Sequence[Any]], object]


def predict_file(
    model: TableModel, source: Path, output: Path, id_column: str | None, options: ReadOptions
) -> dict[str, int]:
    """Gives the counts of `rows`, and of the `positive` and the `unusual` among them."""
    id_column = id_column or model.id_column
    needed = [column.name for column in model.columns] + ([id_column] if id_column else [])
    counts: Counter[str] = Counter()
    with open_table(source, needed, options) as table, atomic_path(output) as temporary:
        names = _match(table, needed, id_column)
        id_name = names[id_column] if id_column else "row"
        clashes = name_key(id_name) in OUTPUT_COLUMNS
        kinds = {names[column.name]: column.kind for column in model.columns}
        parser = Parser(table, options)
        with (_xlsx if output.suffix.lower() == ".xlsx" else _csv)(temporary) as write:
            write([f"{id_name} (ID)" if clashes else id_name, *OUTPUT_COLUMNS])
            # A row with nothing in these columns is a note or a line of units.
            chunks = (
                without_empty_rows(chunk[list(dict.fromkeys(names.values()))])
                for chunk in table.chunks
            )
            for cells in with_progress("Predicting", chunks, table.rows):
                features = parser.parse(cells, kinds, "Correct it, or leave it blank")
                features.columns = [column.name for column in model.columns]
                result = _predict(model, features)
                ids = cells[id_name] if id_column else cells.index
                for row in zip(ids.tolist(), *(part.tolist() for part in result), strict=True):
                    write(row)
                _, positive, unusual, _ = result
                counts.update(
                    rows=len(ids), positive=int(positive.sum()), unusual=int(unusual.sum())
                )
        if not counts:
            raise UserError(f"{source} has a header but no rows: save it again with its data")
    return dict(counts)


def _match(table: Table, needed: list[str], id_column: str | None) -> dict[str, str]:
    if missing := [name for name in needed if not table.find(name)]:
        way_out = "Name another with --id" if missing == [id_column] else "Add or rename it"
        raise UserError(
            f"{table.path} has no column {listed(list(map(repr, missing)))}, which the model "
            f"needs. {way_out}. Its columns are: {', '.join(table.names[:30])}"
        )
    return {name: table.column(name) for name in needed}


def _predict(model: TableModel, features: pd.DataFrame) -> tuple[Any, Any, Any, Any]:
    scores = model.scores(features)
    reasons = np.full(len(features), "", dtype=object)
    for column in model.columns:
        rows = column.is_unusual(features[column.name])
        reasons[rows] += np.where(reasons[rows] == "", column.name, f", {column.name}")
    return (
        to_confidence(scores).round(6),
        (scores > 0).astype(int),
        (reasons != "").astype(int),
        reasons,
    )


@contextmanager
def _csv(path: Path) -> Iterator[RowWriter]:
    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        yield lambda row: writer.writerow(map(inert, row))


@contextmanager
def _xlsx(path: Path) -> Iterator[RowWriter]:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet, rows = book.create_sheet("predictions"), count(1)

    def typed(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type = "s"  # never a formula
        return cell

    def write(row: Sequence[Any]) -> None:
        limits.require(
            "rows for a workbook", next(rows), limits.XLSX_ROWS, "Write a .csv file instead"
        )
        sheet.append([typed(value) for value in row])

    try:
        yield write
    except BaseException:
        sheet.close()
        raise
    book.save(path)
