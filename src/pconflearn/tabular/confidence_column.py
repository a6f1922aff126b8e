"""Reading the column of confidences: probabilities, percentages, or points of a survey scale."""

import re

import pandas as pd

from pconflearn.confidence import NOT_LABELS, from_scale, looks_like_labels
from pconflearn.errors import UserError
from pconflearn.tabular.numbers import Readings
from pconflearn.tabular.parsing import cell_error
from pconflearn.tabular.reading import Table

_WORD_LABELS = {"yes", "no", "y", "n", "true", "false", "positive", "negative"}
_COMMON_TOPS = (5, 7, 10, 100)


def parse_scale(text: str) -> tuple[int, int]:
    ends = re.fullmatch(r"\s*(-?\d{1,6})\s*(?:-|\u2013|to|\.\.|:)\s*\+?(-?\d{1,6})\s*", text)
    if not ends or int(ends[2]) - int(ends[1]) < 2:
        raise UserError(
            f"cannot use --scale {text}: give the lowest and the highest of three or more points, "
            "as in --scale 1-5. Confidences from 0 to 1 need no scale"
        )
    return int(ends[1]), int(ends[2])


def read_confidence(
    table: Table, cells: pd.Series, readings: Readings, scale: tuple[int, int] | None
) -> pd.Series:
    """`cells` has no blanks, and `readings` are theirs."""
    column = f"{table.path}, column {cells.name!r}"
    if cells.str.lower().isin(_WORD_LABELS).all():
        raise UserError(f"{column} holds class labels, not confidences. {NOT_LABELS}")
    if not readings.readable.all():
        fault = "is not a confidence. Write a number such as 0.8 or 80%, or leave the cell blank"
        raise cell_error(table, cells, ~readings.readable, fault)
    # No confidence is in the thousands, so 1.000 and 1,000 are both one.
    values = pd.concat(readings.ways, axis=1).min(axis=1)
    is_percent = cells.str.endswith("%")
    if looks_like_labels(values.to_numpy()) and not is_percent.any() and values.nunique() > 1:
        raise UserError(f"{column} holds class labels, not confidences. {NOT_LABELS}")

    if scale:
        lowest, highest = scale
        if is_percent.any():
            raise cell_error(table, cells, is_percent, "is a percentage, so leave out --scale")
        if values.between(0, 1).all() and (values % 1).any():
            raise UserError(f"{column} is from 0 to 1 already, so leave out --scale")
        if (outside := ~values.between(lowest, highest)).any():
            fault = f"is not on the scale from {lowest} to {highest}. Correct it, or leave it blank"
            raise cell_error(table, cells, outside, fault)
        return pd.Series(from_scale(values.to_numpy(), lowest, highest), index=values.index)

    if (outside := ~values.between(0, 1)).any():
        is_scale = not (values % 1).any() or outside.mean() > 0.5
        tops = [top for top in _COMMON_TOPS if top >= values.max()]
        if is_scale and tops and values.min() >= 0 and not is_percent.any():
            top = tops[0]
            guess = f"{int(values.min() >= 1 and top != 100)}-{top}"
            raise UserError(
                f"{column} runs from {values.min():g} to {values.max():g}, not from 0 to 1. If "
                f"these are points of a scale, name its two ends, as in --scale {guess}"
            )
        fault = "is not from 0 to 1. Correct it, or give --scale if these are points of a scale"
        raise cell_error(table, cells, outside, fault)
    return values
