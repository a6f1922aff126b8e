"""From a table's values to a matrix of numbers, the same in fitting and in predicting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

# A rarer category is treated like one that was never seen.
_MIN_CATEGORY_ROWS = 5
# How far outside the training range, as a share of that range, a value is still ordinary.
_RANGE_MARGIN = 0.25
_MAX_DENSE_CATEGORIES = 64


@dataclass(frozen=True)
class NumberColumn:
    """A number or a date. A blank becomes the median, and is marked if training had blanks."""

    name: str
    kind: str
    median: float
    lowest: float
    highest: float
    has_blanks: bool

    @property
    def width(self) -> int:
        return 1 + self.has_blanks

    def encode(self, values: pd.Series) -> Any:
        parts = [values.fillna(self.median), values.isna()]
        return np.column_stack(parts[: self.width]).astype(np.float64, copy=False)

    def is_unusual(self, values: pd.Series) -> NDArray[np.bool_]:
        margin = _RANGE_MARGIN * (self.highest - self.lowest)
        outside = (values < self.lowest - margin) | (values > self.highest + margin)
        return np.asarray(outside | (values.isna() & (not self.has_blanks)))


@dataclass(frozen=True)
class TextColumn:
    """One 0/1 feature for each common category. Any other has all of them 0."""

    name: str
    kind: str
    common: list[str]
    rare: list[str]

    @property
    def width(self) -> int:
        return len(self.common)

    def encode(self, values: pd.Series) -> Any:
        places = pd.Index(self.common, dtype="str").get_indexer(values)
        rows = np.flatnonzero(places >= 0)
        shape = (len(values), self.width)
        return sparse.csr_matrix((np.ones(len(rows)), (rows, places[rows])), shape=shape)

    def is_unusual(self, values: pd.Series) -> NDArray[np.bool_]:
        return np.asarray(~values.isin([*self.common, *self.rare]))


Column = NumberColumn | TextColumn


def learn_columns(features: pd.DataFrame, kinds: Mapping[str, str]) -> list[Column]:
    columns: list[Column] = []
    for name, kind in kinds.items():
        values = features[name]
        if kind == "text":
            is_common = values.value_counts().sort_index() >= _MIN_CATEGORY_ROWS
            common, rare = (list(is_common.index[is_common == wanted]) for wanted in (True, False))
            columns.append(TextColumn(name, kind, common, rare))
        else:
            median, lowest, highest = map(float, values.agg(["median", "min", "max"]))
            columns.append(NumberColumn(name, kind, median, lowest, highest, bool(values.hasnans)))
    return columns


def encode(columns: Sequence[Column], features: pd.DataFrame) -> Any:
    blocks = (column.encode(features[column.name]) for column in columns)
    if sum(c.width for c in columns if c.kind == "text") > _MAX_DENSE_CATEGORIES:
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    return np.hstack([block.toarray() if sparse.issparse(block) else block for block in blocks])
