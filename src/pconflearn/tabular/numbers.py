"""Reading numbers as people write them: 1,234.5 or 1.234,5; $12; (7); 80%."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_CODES = "usd|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|czk|brl|mxn|kr\\.?|zł|kč"
_CURRENCY = rf"(?i)(?:\b(?:us|r|c|a))?\p{{Sc}}|^(?:{_CODES})|(?:{_CODES})$"
_PLAIN = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# Either a decimal mark, or a thousands separator.
_EITHER = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


def _pattern(mark: str, separator: str) -> str:
    gap = rf"[{separator} ']"
    grouped = rf"[1-9]\d{{0,2}}(?:{gap}\d{{2,3}})*{gap}\d{{3}}"
    return rf"[-+]?(?:(?:{grouped}|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Readings:
    """A column read in each of two ways. A cell is NaN where it makes no sense in that way."""

    ways: dict[str, pd.Series]

    @property
    def readable(self) -> pd.Series:
        first, second = self.ways.values()
        return first.notna() | second.notna()

    @property
    def ambiguous(self) -> pd.Series:
        first, second = self.ways.values()
        return first.notna() & second.notna() & (first != second)

    @property
    def evidence(self) -> set[str]:
        """The ways that some cell can only be read in."""
        (name, first), (other, second) = self.ways.items()
        only = {name: first.notna() & second.isna(), other: second.notna() & first.isna()}
        return {way for way, cells in only.items() if cells.any()}

    def values(self, preferred: str | None) -> pd.Series:
        first, second = sorted(self.ways, key=lambda way: way != preferred)
        return self.ways[first].fillna(self.ways[second])


def read_numbers(cells: pd.Series) -> Readings:
    """With a decimal point, and with a decimal comma. The cells are stripped, and none is blank."""
    if cells.str.fullmatch(_PLAIN).all():
        point = _floats(cells)
        comma = point.where(~cells.str.contains(".", regex=False))
        either = cells[cells.str.fullmatch(_EITHER)]
        comma[either.index] = _floats(either.str.replace(".", "", regex=False))
        return Readings({".": point, ",": comma})

    # Only where there are full-width digits: elsewhere NFKC would turn 10² into 102.
    is_wide = cells.str.contains("[\uff10-\uff19]")
    text = cells.mask(is_wide, cells[is_wide].str.normalize("NFKC"))
    text = _replace(text, "[\u00a0\u202f\u2009]", " ")
    text = _replace(_replace(text, "[\u2212\u2013]", "-"), "\u2019", "'")
    text = _replace(text, _CURRENCY, "").str.strip()
    is_percent = text.str.endswith("%")
    text = _replace(_replace(text, r"\s*%$", ""), r"^\(\s*(.*?)\s*\)$", r"-\1")
    text = _replace(_replace(text, r"^([\d.,' ]*\d)-$", r"-\1"), r"^([-+])\s+", r"\1")
    ways = {}
    for mark, separator in ((".", ","), (",", ".")):
        valid = text[text.str.fullmatch(_pattern(mark, separator))]
        digits = _replace(valid, f"[{separator} ']", "").str.replace(mark, ".", regex=False)
        values = _floats(digits).reindex(cells.index)
        # Rounded, so that 7% is the very number that 0.07 is.
        ways[mark] = values.mask(is_percent, (values / 100).round(14))
    return Readings(ways)


def _replace(cells: pd.Series, pattern: str, replacement: str) -> pd.Series:
    # Arrow's engine, not Python's, which pandas falls back to and which lacks \p{Sc}.
    replaced = pc.replace_substring_regex(pa.array(cells), pattern, replacement)
    return pd.Series(pd.array(replaced, dtype="str"), index=cells.index)


def _floats(cells: pd.Series) -> pd.Series:
    values = np.asarray(pa.array(cells).cast(pa.float64()))
    # Beyond this, a square overflows.
    return pd.Series(np.where(np.abs(values) < 1e150, values, np.nan), index=cells.index)
