"""A table of positives with their confidences, read whole, and an account of how it was read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from pconflearn.errors import UserError
from pconflearn.tabular import limits
from pconflearn.tabular.confidence_column import read_confidence
from pconflearn.tabular.numbers import Readings, read_numbers
from pconflearn.tabular.options import ReadOptions
from pconflearn.tabular.parsing import READERS, Parser, categories, filled
from pconflearn.tabular.progress import progress, with_progress
from pconflearn.tabular.reading import Table, open_table
from pconflearn.wording import counted

_ID_NAME = re.compile(r"(?i:(^|[\s_.-])id$)|[a-z]I[Dd]$")
# With fewer rows, a column of all different values is not yet a sign of anything.
_ROWS_TO_JUDGE = 20


@dataclass(frozen=True)
class Roles:
    """Which columns are what, by the names that a person gave."""

    confidence: str
    id: str | None = None
    scale: tuple[int, int] | None = None
    ignore: Sequence[str] = ()
    text: Sequence[str] = ()


@dataclass(frozen=True)
class Survey:
    path: Path
    description: str
    roles: Roles
    # These three are indexed by the row's number in the file.
    confidence: pd.Series
    ids: pd.Series | None
    features: pd.DataFrame
    # "number", "date" or "text", for each feature.
    kinds: dict[str, str]
    blank_confidences: int
    # The columns that are not used, each with the reason.
    left_out: dict[str, str] = field(default_factory=dict)


def read_survey(path: Path, roles: Roles, options: ReadOptions) -> Survey:
    with open_table(path, [roles.confidence, *filter(None, [roles.id])], options) as table:
        roles = _resolve(table, roles)
        cells = _read_all(table)
    rated = filled(cells[roles.confidence])
    if rated.empty:
        raise UserError(f"{path}, column {roles.confidence!r}: every cell is blank. Name another")
    blank, cells = len(cells) - len(rated), cells.loc[rated.index]
    parser, readings = Parser(table, options), read_numbers(rated)
    confidence = read_confidence(table, rated, readings, roles.scale)
    parser.observe(roles.confidence, "number", readings)

    left_out = dict.fromkeys(roles.ignore, "as asked")
    kinds: dict[str, str] = {}
    known: dict[str, Readings] = {}
    names = [n for n in table.names if n not in (roles.confidence, roles.id, *roles.ignore)]
    with progress("Reading columns", len(names), "columns") as bar:
        for name in names:
            kind, own = ("text", None) if name in roles.text else _infer(cells[name])
            if reason := _reason_to_leave_out(cells[name], kind, name in roles.text):
                left_out[name] = reason
            else:
                kinds[name] = kind
                known |= {name: own} if own else {}
            bar.update()
    way_out = "Correct it, leave it blank, or name the column after --text or --ignore"
    features = parser.parse(cells, kinds, way_out, known)

    ways = {
        ",": "decimal commas",
        "dmy": "the day before the month",
        "mdy": "the month before the day",
    }
    habits = [ways[way] for kind in READERS if (way := parser.way(kind)) in ways]
    description = ", and ".join([table.description, *habits])
    ids = cells[roles.id] if roles.id else None
    return Survey(path, description, roles, confidence, ids, features, kinds, blank, left_out)


def _resolve(table: Table, roles: Roles) -> Roles:
    confidence, identifier = table.column(roles.confidence), roles.id and table.column(roles.id)
    ignore, text = ([table.column(name) for name in names] for names in (roles.ignore, roles.text))
    if confidence in (identifier, *ignore, *text):
        raise UserError(f"{confidence!r} is the confidence, so it can have no other role")
    return Roles(confidence, identifier, roles.scale, ignore, text)


def _read_all(table: Table) -> pd.DataFrame:
    limits.require_fits_in_memory(table.rows, len(table.names))
    chunks, rows = [], 0
    for chunk in with_progress(f"Reading {table.path.name}", table.chunks, table.rows):
        rows += len(chunk)
        limits.require_fits_in_memory(rows, len(table.names))
        chunks.append(chunk)
    if not chunks:
        raise UserError(f"{table.path} has a header but no rows: save it again with its data")
    return pd.concat(chunks)


def _infer(cells: pd.Series) -> tuple[str, Readings | None]:
    """The kind that most cells are. One typing slip must not turn numbers into categories."""
    values = filled(cells)
    if values.empty or values.str.fullmatch(r"0\d+").any():  # a code, such as a postcode
        return "text", None
    for kind, read in READERS.items():
        readings = read(values)
        if readings.readable.mean() > 0.5:
            return kind, readings
    return "text", None


def _reason_to_leave_out(cells: pd.Series, kind: str, is_stated: bool) -> str | None:
    distinct = (categories(cells) if kind == "text" else cells).nunique()
    if filled(cells).empty and distinct == 1:
        return "it is empty"
    if distinct == 1:
        return "it has one value only"
    if not is_stated and len(cells) >= _ROWS_TO_JUDGE and distinct > len(cells) / 2:
        if _ID_NAME.search(cells.name):
            return "it looks like an ID"
        if kind == "text":
            return f"it has {counted(distinct, 'different text')}, like names or comments"
    if kind == "text":
        way_out = "Group them, or name the column after --ignore"
        limits.require(f"categories in {cells.name!r}", distinct, limits.CATEGORIES, way_out)
    return None
