"""From a table's cells to its values. Where a cell could mean two things, nothing is guessed."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from pconflearn.core.errors import UserError
from pconflearn.core.wording import argument, counted, listed
from pconflearn.estimator.encoding import NumberColumn, categories, name_key, typical_size
from pconflearn.estimator.typed_columns import SECONDS, is_counted_in_ticks, ticks
from pconflearn.tabular.reading.cells import BOOLEAN_WORDS, blanked, filled, stored, text_of
from pconflearn.tabular.reading.codes import (
    find_code,
    find_outlier,
    has_scales_to_nine,
    value_range,
)
from pconflearn.tabular.reading.dates import may_lie_ahead, read_dates
from pconflearn.tabular.reading.numbers import (
    MULTIPLES,
    Readings,
    currencies,
    read_numbers,
    read_plain_numbers,
)
from pconflearn.tabular.reading.table import InputTable, ReadOptions

# Fewer rows say little of their column.
ROWS_TO_JUDGE = 5
# Typical values that differ by more than this are in different units.
FAR_RATIO = 8
READERS = {"number": read_numbers, "date": read_dates}
_QUESTIONS = {
    "number": "could have a decimal mark or a thousands separator. Add --decimal . or --decimal ,",
    "date": "could be day first or month first. Add --date-order dmy or --date-order mdy",
}


def cell_error(table: InputTable, cells: pd.Series, faulty: pd.Series, fault: str) -> UserError:
    """Names the first of the cells for which `faulty` is true."""
    row, others = faulty.idxmax(), int(faulty.sum()) - 1
    more = f" (and {others:,} more like it)" if others else ""
    place = f"{table.path}, row {row}, column {cells.name!r}"
    return UserError(f"{place}: {text_of(cells)[row][:60]!r}{more} {fault}")


def missing_option(column: str, value: float | str) -> str:
    text = value.strip()[:60] if isinstance(value, str) else f"{value:.12g}"
    return f"--missing {argument(f'{column}={text}')}"


def answers(cells: pd.Series) -> pd.Series:
    """Categories in which 1 and 1.0 are the same. No cell is refused."""
    keys = categories(text_of(cells)).astype("str")
    return keys.str.replace(r"^(-?\d+)[.,]0{1,2}$", r"\1", regex=True)


def traits(cells: pd.Series) -> pd.Series:
    """The same, in which true is 1 as well."""
    return answers(cells).replace(BOOLEAN_WORDS)


def _in_another_unit(
    values: pd.Series, units: pd.Series, unit: str, trained: NumberColumn | None
) -> pd.Series:
    is_bare, is_percent = units == "", units == "%"
    odd = ~(is_bare | is_percent | units.isin([unit, trained and trained.unit]))
    # 7% goes with 0.07, but not with 7.
    is_large = is_bare & (values.abs() > max(1, 2 * values[is_percent].abs().max()))
    if unit == "%":
        return odd | is_large
    return odd | (is_percent & (is_large.any() or unit != "")) | (is_bare & (unit in MULTIPLES))


def _distance(values: pd.Series, trained: NumberColumn) -> float:
    """How far the values' size is from training's, where over 1 is too far for one unit."""
    size = typical_size(values)
    if not size or not trained.size:
        return 0.0
    return float(abs(np.log(size / trained.size)) / np.log(FAR_RATIO))


def _is_odd(values: pd.Series, trained: NumberColumn) -> bool:
    """Of values of an unusual size: a few that training's range holds may just be extreme."""
    return len(values) >= ROWS_TO_JUDGE or not values.between(trained.lowest, trained.highest).any()


class Parser:
    """It remembers how the table's earlier cells were written. `trained` is by column."""

    def __init__(
        self,
        table: InputTable,
        options: ReadOptions,
        trained: Mapping[str, NumberColumn] | None = None,
    ) -> None:
        self._table, self._trained = table, trained or {}
        self._stated = {"number": options.decimal, "date": options.date_order}
        self._evidence: dict[str, dict[str, set[str]]] = {k: defaultdict(set) for k in READERS}
        self._shown: dict[str, set[str]] = {kind: set() for kind in READERS}
        self._factors: dict[str, float] = {}
        self.literal = {table.find(name) for name in options.number}
        self.units: dict[str, str] = {}
        # By column; None is every column.
        self._missing: dict[str | None, list[str]] = defaultdict(list)
        for entry in options.missing:
            name, _, value = entry.rpartition("=")
            if not name or table.find(name):
                self._missing[table.find(name)].append(value.strip())

    def without_missing(self, cells: pd.Series) -> pd.Series:
        """Blank where the person said that a value means no answer."""
        codes = [*self._missing[None], *self._missing.get(cells.name, ())]
        if not codes:
            return cells
        is_code = categories(text_of(cells)).isin([name_key(code) for code in codes])
        numbers = read_numbers(pd.Series(codes, dtype="str")).values(".").dropna()
        if len(numbers):
            values = read_numbers(filled(cells)).values(self.way("number") or ".")
            is_code |= values.reindex(cells.index).isin(numbers)
        return blanked(cells, is_code)

    def observe(self, name: str, kind: str, readings: Readings) -> None:
        self._evidence[kind][name] |= readings.evidence
        self._shown[kind] |= self._evidence[kind][name]

    def way(self, kind: str, name: str = "") -> str | None:
        """As stated; else as the column's other cells show; else as the other columns do."""
        ways = self._evidence[kind].get(name) or self._shown[kind]
        return self._stated[kind] or (min(ways) if len(ways) == 1 else None)

    def parse(
        self,
        cells: pd.DataFrame,
        kinds: Mapping[str, str],
        way_out: str,
        known: Mapping[str, Readings] | None = None,
    ) -> pd.DataFrame:
        """Numbers and dates become floats, NaN where blank. `known` has readings already made."""
        readings, values = dict(known or {}), {}
        columns = {name: column for name, column in cells.items() if name in kinds}
        for name, kind in kinds.items():
            if kind not in READERS:
                as_categories = categories if kind == "text" else traits
                values[name] = as_categories(text_of(self.without_missing(columns[name])))
                continue
            if name not in readings:
                readings[name] = self._read(kind, self.without_missing(columns[name]))
            self.observe(name, kind, readings[name])
        for name in list(readings):
            numbers = self._values(columns[name], kinds[name], readings.pop(name), way_out)
            values[name] = numbers if len(numbers) == len(cells) else numbers.reindex(cells.index)
        self._refuse_codes(cells, {n: values[n] for n, kind in kinds.items() if kind == "number"})
        return pd.DataFrame({name: values[name] for name in kinds}, index=cells.index)

    def _read(self, kind: str, cells: pd.Series) -> Readings:
        if kind == "number" and (plain := read_plain_numbers(cells)):
            return plain
        cells = filled(cells)
        # A duration or a period is a bare count of its own unit, if training had such counts.
        trained, typed = self._trained.get(cells.name), stored(cells)
        is_bare = kind == "number" and trained and trained.unit != SECONDS
        if trained and is_bare and typed is not None and is_counted_in_ticks(typed):
            counts = ticks(typed)
            if _distance(pd.Series(counts), trained) < 1:
                return Readings(dict.fromkeys(".,", counts), cells.index)
        return READERS[kind](cells)

    def _values(self, cells: pd.Series, kind: str, readings: Readings, way_out: str) -> pd.Series:
        if not readings.readable.all():
            readable = pd.Series(readings.readable, readings.rows)
            option = missing_option(cells.name, text_of(cells)[readable.idxmin()])
            fault = f"is not a {kind}. {way_out}. If it means no answer, add {option}"
            raise cell_error(self._table, cells, ~readable, fault)
        way = self.way(kind, cells.name)
        if readings.ambiguous.any():
            way = self._settle(cells.name, readings, way) if kind == "number" else way
            if not way:
                ambiguous = pd.Series(readings.ambiguous, readings.rows)
                raise cell_error(self._table, cells, ambiguous, _QUESTIONS[kind])
        values = readings.values(way)
        if kind == "number" and len(values):
            values = self._in_one_unit(cells, values, readings.units, way_out)
        elif kind == "date":
            trained = self._trained.get(cells.name)
            if (
                is_ahead := may_lie_ahead(cells, values, trained.lowest if trained else None)
            ).any():
                fault = "could be a century ago or still to come. Save it with years of four digits"
                raise cell_error(self._table, cells, is_ahead, fault)
        return values

    def _settle(self, name: str, readings: Readings, way: str | None) -> str | None:
        """The decimal mark, where a column shows none: training's sizes outrank other columns."""
        if not way and not self._shown["number"] and self._table.is_comma_separated:
            way = "."
        if self._stated["number"] or self._evidence["number"][name] or name not in self._trained:
            return way
        trained = self._trained[name]
        by_mark = {mark: readings.values(mark)[readings.ambiguous] for mark in ".,"}
        far = {mark: _distance(values, trained) for mark, values in by_mark.items()}
        nearer, farther = sorted(far, key=far.__getitem__)
        if nearer == way or not (
            far[nearer] < 1 < far[farther] and _is_odd(by_mark[farther], trained)
        ):
            return way
        self._evidence["number"][name].add(nearer)
        row = readings.rows[readings.ambiguous.argmax()]
        other, chosen = by_mark[farther][row], by_mark[nearer][row]
        self._table.log.note(
            f"In column {name!r}, {other:.12g} could be meant in row {row}, but {chosen:.12g} fits "
            "the training data, so the column is read that way. --decimal overrules this."
        )
        return nearer

    def _in_one_unit(
        self, cells: pd.Series, values: pd.Series, units: pd.Series | None, way_out: str
    ) -> pd.Series:
        name, trained, unit = cells.name, self._trained.get(cells.name), ""
        # Nought is the same in any unit.
        if units is not None and len(units := units[values != 0]):
            unit = units.mode()[0]
            if (odd := _in_another_unit(values[units.index], units, unit, trained)).any():
                others = f"the others are in {unit}" if unit else "the others have none"
                raise cell_error(self._table, cells, odd, f"differs in unit: {others}. {way_out}")
            if len(signs := currencies(text_of(cells))) > 1:
                message = f"Column {name!r} mixes {listed(signs)}, which are not converted."
                self._table.log.warn("mixed_currencies", name, message)
            unit = unit or (signs[0] if len(signs) == 1 else "")
            if trained and trained.unit and unit not in ("", "%", trained.unit):
                fault = f"is in {unit}, but the training data is in {trained.unit}. Convert them"
                raise cell_error(self._table, cells, values != 0, fault)
        self.units[name] = unit
        if trained and name not in self._factors and values.to_numpy().any():
            self._factors[name] = self._percent_factor(name, values, unit, trained)
        factor = self._factors.get(name, 1)
        return values if factor == 1 else (values * factor).round(12)

    def _percent_factor(
        self, name: str, values: pd.Series, unit: str, trained: NumberColumn
    ) -> float:
        """Where only one of the two files has per cent signs, 7% may be the other's 7 or 0.07."""
        if (unit == "%") == (trained.unit == "%"):
            return 1
        factor = 100 if unit == "%" else 0.01
        is_nearer = _distance(values, trained) > max(1, _distance(values * factor, trained))
        # Training in fractions goes with per cent signs as they are.
        if not (is_nearer and _is_odd(values, trained)) or (unit == "%" and trained.highest <= 1):
            return 1
        reading = "7% is read as 7" if unit == "%" else "7 is read as 7%"
        self._table.log.note(f"In column {name!r}, {reading}, to match the training data.")
        return factor

    def _refuse_codes(self, cells: pd.DataFrame, numbers: Mapping[str, pd.Series]) -> None:
        trained = {name: (c.lowest, c.highest) for name, c in self._trained.items()}
        ranges = trained or {name: value_range(c.to_numpy()) for name, c in numbers.items()}
        has_real_nines = has_scales_to_nine(ranges.values())
        for name, values in numbers.items():
            if name in self.literal:
                continue
            if (code := find_code(values, trained.get(name), has_real_nines)) is not None:
                advice = (
                    "stands apart from the other values, like a code for no answer. If it is one, "
                    f"add {missing_option(name, code)}. If it is real, add --number "
                    f"{argument(name)}"
                )
                raise cell_error(self._table, cells[name], values == code, advice)
            # In a later table, such a row is marked as unusual.
            if name not in trained and (outlier := find_outlier(values)) is not None:
                rows = counted(int((values == outlier).sum()), "row")
                message = (
                    f"In column {name!r}, {outlier:.12g} ({rows}) is far from all other values. If "
                    f"it is a slip, correct it or add {missing_option(name, outlier)}."
                )
                self._table.log.warn("outlier", name, message)
