"""Reading a further table by the columns of training, and naming those that are unlike them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pconflearn.core.errors import UserError
from pconflearn.core.wording import argument, listed
from pconflearn.estimator.encoding import (
    Column,
    NumberColumn,
    TextColumn,
    TraitColumn,
    typical_size,
)
from pconflearn.tabular.drift import Drift
from pconflearn.tabular.reading.options import ReadOptions
from pconflearn.tabular.reading.parsing import Parser
from pconflearn.tabular.reading.progress import with_progress
from pconflearn.tabular.reading.table import Table, empty_rows, open_table
from pconflearn.tabular.reading.units import ROWS_TO_JUDGE, distance


@dataclass(frozen=True)
class Chunk:
    # As the file has them, under the file's names.
    cells: pd.DataFrame
    # Under training's names.
    features: pd.DataFrame


class NewRows:
    """`traits` and `optional` are read if present. `others` are needed, and map to their option."""

    def __init__(
        self,
        table: Table,
        options: ReadOptions,
        columns: Sequence[Column],
        traits: Sequence[Column],
        others: Mapping[str, str],
        optional: Iterable[str],
    ) -> None:
        if missing := [column.name for column in columns if not table.find(column.name)]:
            raise UserError(
                f"{table.path} has no column {listed(list(map(repr, missing)))}, which the model "
                f"needs. Add or rename it, or fit with --ignore. Its "
                f"columns are: {', '.join(table.names[:30])}"
            )
        for name, option in others.items():
            if not table.find(name):
                raise UserError(
                    f"{table.path} has no column {name!r}. Name another with {option}. Its "
                    f"columns are: {', '.join(table.names[:30])}"
                )
        self.table = table
        self.columns = [*columns, *(trait for trait in traits if table.find(trait.name))]
        self._by_name = {table.column(column.name): column for column in self.columns}
        further = filter(None, map(table.find, [*others, *optional]))
        self._used = list(dict.fromkeys([*self._by_name, *further]))
        numbers = {n: c for n, c in self._by_name.items() if isinstance(c, NumberColumn)}
        self.parser = Parser(table, options, numbers)
        self._off_scale: set[str] = set()
        self.drifts = {column.name: Drift(column) for column in self.columns}
        known = {*table.unnamed, *self._used}
        if unused := [name for name in table.names if name not in known]:
            more = [f"{len(unused) - 20:,} more"] if len(unused) > 20 else []
            table.account.note(f"Columns not used: {listed([*unused[:20], *more])}.")

    def chunks(self, doing: str) -> Iterator[Chunk]:
        kinds, is_empty = {name: column.kind for name, column in self._by_name.items()}, True
        for cells in with_progress(doing, self._filled_rows(), self.table.rows):
            features = self.parser.parse(cells, kinds, "Correct it, or leave it blank")
            features.columns = [column.name for column in self.columns]
            for column in self.columns:
                self._judge(column, features[column.name])
                self.drifts[column.name].add(features[column.name])
            is_empty = False
            yield Chunk(cells, features)
        if is_empty:
            path = self.table.path
            raise UserError(f"{path} has a header but no rows: save it again with its data")

    def unusual_columns(self, features: pd.DataFrame) -> pd.Series:
        """For each row, the names of the columns in which it is unlike the training data."""
        names = np.full(len(features), "", dtype=object)
        for column in self.columns:
            values = features[column.name]
            rows = column.is_unusual(values)
            if column.name in self._off_scale:
                rows = rows | values.notna().to_numpy()
            names[rows] += np.where(names[rows] == "", column.name, f", {column.name}")
        return pd.Series(names, index=features.index, dtype="str")

    def _filled_rows(self) -> Iterator[pd.DataFrame]:
        account = self.table.account
        for chunk in self.table.chunks:
            for name in sorted(self.table.unnamed):
                if not empty_rows(chunk[[name]]).all():
                    account.note(f"Not used: {name} (it has no heading).")
            self.table.require_results(chunk[self._used])
            is_empty = empty_rows(chunk[self._used])
            account.leave_out(chunk.index[is_empty], "nothing in the model's columns")
            yield chunk.loc[~is_empty, self._used]

    def _judge(self, column: Column, values: pd.Series) -> None:
        if len(values) < ROWS_TO_JUDGE:
            return
        if isinstance(column, TraitColumn):
            if column.is_unusual(values).all():
                self.table.account.note(
                    f"All positives have one value in column {column.name!r}, and these rows "
                    "have others. If that does not matter, name it after --ignore in the fit."
                )
            return
        share, doubt = column.is_unusual(values).mean(), ""
        is_number = column.kind == "number"
        if isinstance(column, NumberColumn):
            has_enough = np.count_nonzero(values.dropna()) >= ROWS_TO_JUDGE
            if has_enough and distance(values, column) > 1:
                self._off_scale.add(column.name)
                doubt = f"a typical value is {typical_size(values):.4g}, not {column.size:.4g}"
        expected = column.rare_share if isinstance(column, TextColumn) else 0
        if not doubt and share > expected + 1 / 3:
            doubt = f"{share:.0%} of its rows are blank, new or out of range"
        if doubt:
            check = "unit and decimal mark" if is_number else "values are written the same way"
            self.table.account.warn(
                "unlike_training",
                column.name,
                f"Column {column.name!r} of {self.table.path.name} is far from the training data: "
                f"{doubt}. Check {'its' if is_number else 'that its'} {check}.",
            )


def refuse_drift(
    table: Table, drifts: Mapping[str, Drift], options: ReadOptions, share: float | None = None
) -> None:
    """Once all of the table is read."""
    vouched = set(map(table.find, options.use))
    for name, drift in drifts.items():
        if table.find(name) not in vouched and (fault := drift.fault(share)):
            raise UserError(
                f"{table.path}, column {name!r}: {fault}. If it is right as it is, add --use "
                f"{argument(name)}"
            )


@contextmanager
def open_rows(
    path: Path,
    options: ReadOptions,
    columns: Sequence[Column],
    traits: Sequence[Column],
    others: Mapping[str, str],
    optional: Iterable[str] = (),
) -> Iterator[NewRows]:
    with open_table(path, [*(column.name for column in columns), *others], options) as table:
        yield NewRows(table, options, columns, traits, others, optional)
