"""Reading a further table by the columns of training, and finding where it is unlike them."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pconflearn.core.errors import UserError
from pconflearn.core.wording import argument, listed
from pconflearn.estimator.encoding import Column, NumberColumn, TextColumn, TraitColumn, is_blank
from pconflearn.tabular.reading.parsing import FAR_RATIO, ROWS_TO_JUDGE, Parser
from pconflearn.tabular.reading.table import InputTable, ReadOptions, empty_rows, open_table

_MANY_ROWS = 20
_RATIOS = np.array([1, FAR_RATIO, 40])
# A later table holds positives too, so some of its values are as large as theirs, or as small.
_LEAST_OVERLAP = 0.02


class Drift:
    """A chunk can earn a warning. Only the whole is refused, as a sorted table's chunks differ."""

    def __init__(self, table: InputTable, column: Column) -> None:
        self._table, self._column = table, column
        self._counts: Counter[str] = Counter()
        # Each chunk's typical size, and how many values are over, and under, training's by each
        # of `_RATIOS`.
        self._sizes: list[float] = []
        self._beyond = np.zeros((2, len(_RATIOS)))
        self._is_off_scale = False

    def add(self, values: pd.Series) -> NDArray[np.bool_]:
        """Gives the chunk's unusual rows."""
        column, blank = self._column, is_blank(values)
        unusual = column.is_unusual(values)
        self._counts.update(rows=len(values), blank=int(blank.sum()), unusual=int(unusual.sum()))
        if isinstance(column, NumberColumn) and column.size:
            self._compare_sizes(np.abs(values.to_numpy()), column.size)
        if len(values) >= ROWS_TO_JUDGE:
            expected = column.rare_share if isinstance(column, TextColumn) else 0
            if isinstance(column, TraitColumn):
                if unusual.all():
                    self._table.log.note(
                        f"All positives have one value in column {column.name!r}, and these rows "
                        "have others. If that does not matter, name it after --ignore in the fit."
                    )
            elif unusual.mean() > expected + 1 / 3:
                self._warn(f"{unusual.mean():.0%} of its rows are blank, new or out of range")
        return unusual | ~blank if self._is_off_scale else unusual

    def fault(self, share: float | None) -> str | None:
        """`share` is the least part of these rows that is known to be like the training rows."""
        column, counts = self._column, self._counts
        if isinstance(column, TextColumn):
            if counts["unusual"] == counts["rows"] >= _MANY_ROWS and column.rare_share < 0.5:
                return "none of its values was seen in training. Spell them as they were there"
        elif isinstance(column, NumberColumn):
            if counts["blank"] == counts["rows"] >= _MANY_ROWS and not column.has_blanks:
                return "every cell is blank. Fill it in, or fit again with it after --ignore"
            if self._is_in_another_unit(min(_LEAST_OVERLAP, (share or 1) / 8)):
                return (
                    f"a typical value is {np.median(self._sizes):.4g}, not {column.size:.4g}, as "
                    "if in another unit. Convert it, or check its decimal mark"
                )
        return None

    def _compare_sizes(self, sizes: NDArray[np.float64], trained: float) -> None:
        if not len(sizes := sizes[sizes > 0]):
            return
        self._sizes.append(size := float(np.median(sizes)))
        self._counts["sized"] += len(sizes)
        for side, ratios in enumerate((sizes / trained, trained / sizes)):
            self._beyond[side] += [np.count_nonzero(ratios > ratio) for ratio in _RATIOS]
        if len(sizes) >= ROWS_TO_JUDGE and max(size / trained, trained / size) > FAR_RATIO:
            self._is_off_scale = True
            self._warn(f"a typical value is {size:.4g}, not {trained:.4g}")

    def _is_in_another_unit(self, least_overlap: float) -> bool:
        sized = self._counts["sized"]
        return sized >= ROWS_TO_JUDGE and any(
            far > 0.5 and 1 - beyond < least_overlap * (4 if very_far > 0.5 else 1)
            for beyond, far, very_far in self._beyond / sized
        )

    def _warn(self, doubt: str) -> None:
        name, check = self._column.name, "that its values are written the same way"
        if self._column.kind == "number":
            check = "its unit and decimal mark"
        message = f"Column {name!r} of {self._table.path.name} is far from the training data"
        self._table.log.warn("unlike_training", name, f"{message}: {doubt}. Check {check}.")


@dataclass(frozen=True)
class Chunk:
    # As the file has them, under the file's names.
    cells: pd.DataFrame
    # These two are under training's names.
    features: pd.DataFrame
    is_unusual: dict[str, NDArray[np.bool_]]

    def unusual_columns(self) -> pd.Series:
        """For each row, the names of the columns in which it is unlike the training data."""
        names = np.full(len(self.features), "", dtype=object)
        for name, rows in self.is_unusual.items():
            if rows.any():
                names[rows] += np.where(names[rows] == "", name, f", {name}")
        return pd.Series(names, index=self.features.index, dtype="str")


class NewRows:
    """The table has all of `columns`. The `further` names are read too, if it has them."""

    def __init__(
        self, table: InputTable, options: ReadOptions, columns: list[Column], further: list[str]
    ) -> None:
        self.table, self.columns = table, columns
        self._by_name = {table.column(column.name): column for column in columns}
        self._used = list(dict.fromkeys([*self._by_name, *filter(None, map(table.find, further))]))
        numbers = {n: c for n, c in self._by_name.items() if isinstance(c, NumberColumn)}
        self.parser = Parser(table, options, numbers)
        self._drifts = {column.name: Drift(table, column) for column in columns}
        self._vouched = set(map(table.find, options.use))
        known = {*table.unnamed, *self._used}
        if unused := [name for name in table.names if name not in known]:
            more = [f"{len(unused) - 20:,} more"] if len(unused) > 20 else []
            table.log.note(f"Columns not used: {listed([*unused[:20], *more])}.")

    def chunks(self, doing: str) -> Iterator[Chunk]:
        kinds = {name: column.kind for name, column in self._by_name.items()}
        for cells in self.table.with_progress(doing, self._filled_rows()):
            features = self.parser.parse(cells, kinds, "Correct it, or leave it blank")
            features.columns = list(self._drifts)
            is_unusual = {name: drift.add(features[name]) for name, drift in self._drifts.items()}
            yield Chunk(cells, features, is_unusual)

    def refuse_drift(self, share: float | None = None, unused: Container[str] = ()) -> None:
        """Once all of the table is read."""
        for name, drift in self._drifts.items():
            is_checked = name not in unused and self.table.find(name) not in self._vouched
            if is_checked and (fault := drift.fault(share)):
                raise UserError(
                    f"{self.table.path}, column {name!r}: {fault}. If it is right as it is, add "
                    f"--use {argument(name)}"
                )

    def _filled_rows(self) -> Iterator[pd.DataFrame]:
        log = self.table.log
        for chunk in self.table.chunks:
            for name in sorted(self.table.unnamed):
                if not empty_rows(chunk[[name]]).all():
                    log.note(f"Not used: {name} (it has no heading).")
            cells = chunk[self._used]
            self.table.require_results(cells)
            is_empty = empty_rows(cells)
            log.leave_out(cells.index[is_empty], "nothing in the model's columns")
            yield cells[~is_empty] if is_empty.any() else cells


@contextmanager
def open_rows(
    path: Path,
    options: ReadOptions,
    columns: Sequence[Column],
    traits: Sequence[Column],
    others: Mapping[str, str],
    optional: Iterable[str] = (),
) -> Iterator[NewRows]:
    """`traits` and `optional` are read if present. `others` are needed, and map to their option."""
    with open_table(path, [*(column.name for column in columns), *others], options) as table:
        its_columns = f"Its columns are: {', '.join(table.names[:30])}"
        if missing := [repr(column.name) for column in columns if not table.find(column.name)]:
            raise UserError(
                f"{path} has no column {listed(missing)}, which the model needs. Add or rename it, "
                f"or fit with --ignore. {its_columns}"
            )
        for name, option in others.items():
            if not table.find(name):
                raise UserError(
                    f"{path} has no column {name!r}. Name another with {option}. {its_columns}"
                )
        present = [*columns, *(trait for trait in traits if table.find(trait.name))]
        yield NewRows(table, options, present, [*others, *optional])
