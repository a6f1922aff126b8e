"""From a table's text to its values. Where a cell could mean two things, nothing is guessed."""

from collections import defaultdict
from collections.abc import Mapping

import pandas as pd

from pconflearn.errors import UserError
from pconflearn.tabular.dates import read_dates
from pconflearn.tabular.numbers import Readings, read_numbers
from pconflearn.tabular.options import ReadOptions
from pconflearn.tabular.reading import Table, name_key

READERS = {"number": read_numbers, "date": read_dates}
# Among numbers these mean "no value". Among text, NA may be Namibia and None an answer.
_BLANK_AMONG_TEXT = {"", "n/a", "n.a.", "nan", "null", "<na>", "nat", "#n/a", r"\n", "?", "."}
_BLANK_AMONG_TEXT |= {"-", "--", "\u2013", "\u2014"}
BLANK = _BLANK_AMONG_TEXT | {"na", "none", "#div/0!", "#value!", "#ref!", "#num!", "#null!"}
_QUESTIONS = {
    "number": "could have a decimal mark or a thousands separator. Add --decimal . or --decimal ,",
    "date": "could be day first or month first. Add --date-order dmy or --date-order mdy",
}


def filled(cells: pd.Series) -> pd.Series:
    """The cells that hold a value, stripped."""
    stripped = cells.str.strip()
    return stripped[~stripped.str.lower().isin(BLANK)]


def categories(cells: pd.Series) -> pd.Series:
    """Categories without their letter case and spacing; "" where there is none."""
    keys = {text: name_key(text) for text in cells.unique()}
    return cells.map({t: "" if key in _BLANK_AMONG_TEXT else key for t, key in keys.items()})


def cell_error(table: Table, cells: pd.Series, faulty: pd.Series, fault: str) -> UserError:
    """Names the first of the cells for which `faulty` is true."""
    row, others = faulty.idxmax(), int(faulty.sum()) - 1
    more = f" (and {others:,} more like it)" if others else ""
    place = f"{table.path}, row {row}, column {cells.name!r}"
    return UserError(f"{place}: {cells[row][:60]!r}{more} {fault}")


class Parser:
    """It remembers how the table's earlier cells were written."""

    def __init__(self, table: Table, options: ReadOptions) -> None:
        self._table = table
        self._stated = {"number": options.decimal, "date": options.date_order}
        self._evidence: dict[str, dict[str, set[str]]] = {k: defaultdict(set) for k in READERS}

    def observe(self, name: str, kind: str, readings: Readings) -> None:
        self._evidence[kind][name] |= readings.evidence

    def way(self, kind: str, name: str = "") -> str | None:
        """As stated; else as the column's other cells show; else as the other columns do."""
        seen = self._evidence[kind]
        ways = seen.get(name) or set().union(*seen.values())
        if not ways and kind == "number" and self._table.is_comma_separated:
            ways = {"."}
        return self._stated[kind] or (min(ways) if len(ways) == 1 else None)

    def parse(
        self,
        cells: pd.DataFrame,
        kinds: Mapping[str, str],
        way_out: str,
        known: Mapping[str, Readings] | None = None,
    ) -> pd.DataFrame:
        """Numbers and dates become floats, NaN where blank. `known` has readings already made."""
        readings = dict(known or {})
        for name, kind in kinds.items():
            if kind in READERS:
                readings[name] = readings.get(name) or READERS[kind](filled(cells[name]))
                self.observe(name, kind, readings[name])
        values = {}
        for name, kind in kinds.items():
            if kind not in READERS:
                values[name] = categories(cells[name])
                continue
            own, way = readings.pop(name), self.way(kind, name)
            if not own.readable.all():
                fault = f"is not a {kind}. {way_out}"
                raise cell_error(self._table, cells[name], ~own.readable, fault)
            if not way and own.ambiguous.any():
                raise cell_error(self._table, cells[name], own.ambiguous, _QUESTIONS[kind])
            values[name] = own.values(way).reindex(cells.index)
        return pd.DataFrame(values, index=cells.index)
