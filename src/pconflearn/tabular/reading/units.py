"""What a column's numbers are measured in, and whether that is as it was in training."""

from typing import Protocol

import numpy as np
import pandas as pd

from pconflearn.estimator.encoding import typical_size

# After these, a bare number in the same column could be on either scale.
MULTIPLES = {"k", "m", "mn", "mio", "bn", "b", "tsd", "thousand", "million", "billion", "lakh"}
# Fewer rows say little of their column.
ROWS_TO_JUDGE = 5
# Typical values that differ by more than this are in different units.
FAR_RATIO = 8
_SPELLINGS = {
    "kilometer": "km",
    "kilometre": "km",
    "mile": "mi",
    "year": "y",
    "yr": "y",
    "hour": "h",
    "hr": "h",
    "minute": "min",
    "second": "s",
    "sec": "s",
    "kilogram": "kg",
    "percent": "%",
}
_CURRENCIES = {"$": "usd", "€": "eur", "£": "gbp", "¥": "jpy", "₹": "inr"}


class Usual(Protocol):
    """A column of numbers, as it was in training."""

    @property
    def lowest(self) -> float: ...
    @property
    def highest(self) -> float: ...
    @property
    def size(self) -> float | None: ...
    @property
    def unit(self) -> str | None: ...


def unit_key(text: str) -> str:
    plain = text.lower().rstrip(".")
    plain = plain.removesuffix("s") if len(plain) > 2 else plain
    return _SPELLINGS.get(plain, plain)


def currencies(cells: pd.Series) -> list[str]:
    """The signs of those among the commonest currencies that the cells name."""
    text = "".join(cells.tolist()).lower()
    return [sign for sign, code in _CURRENCIES.items() if sign in text or code in text]


def distance(values: pd.Series, usual: Usual) -> float:
    """How far the values' size is from training's, where over 1 is too far for one unit."""
    size = typical_size(values)
    if not size or not usual.size:
        return 0.0
    return float(abs(np.log(size / usual.size)) / np.log(FAR_RATIO))
