"""From a table's values to a matrix of numbers, the same in fitting and in predicting."""

import hashlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from pconflearn.core.logits import Floats

# Among text, NA may be Namibia and None an answer.
BLANK_AMONG_TEXT = {"", "n/a", "n.a.", "nan", "null", "<na>", "nat", "#n/a", r"\n", "?", "."}
BLANK_AMONG_TEXT |= {"-", "--", "\u2013", "\u2014"}
# A rarer category is treated like one that was never seen.
_MIN_CATEGORY_ROWS = 5
# How far outside the training range, as a share of that range, a value is still ordinary.
_RANGE_MARGIN = 0.25
_MAX_DENSE_CATEGORIES = 64
# No category begins so, as none has capitals.
_HIDDEN = "HASH:"


def name_key(text: str) -> str:
    """What is left of a name or a category once letter case and spacing are set aside."""
    plain = unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(plain.replace("\u2019", "'").casefold().split())


def categories(cells: pd.Series) -> pd.Series:
    """Categories without their letter case and spacing; "" where there is none."""
    places, texts = cells.factorize()
    keys = ["" if (key := name_key(text)) in BLANK_AMONG_TEXT else key for text in texts]
    return pd.Series(pd.array(keys, dtype="str").take(places), cells.index, name=cells.name)


def is_blank(values: pd.Series) -> NDArray[np.bool_]:
    return np.isnan(values.to_numpy()) if values.dtype.kind == "f" else np.asarray(values == "")


def known_values(values: pd.Series) -> Floats:
    """An array, since on a wide table pandas' cost for each operation outweighs the work."""
    numbers = values.to_numpy(np.float64)
    return np.asarray(numbers[~np.isnan(numbers)])


def typical_size(values: pd.Series) -> float | None:
    sizes = np.abs(values.to_numpy(np.float64))
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else None


def _hidden(value: str) -> str:
    """Enough to know the value again, without holding it."""
    if value.startswith(_HIDDEN):
        return value
    return _HIDDEN + hashlib.sha256(value.encode()).hexdigest()[:8]


def _is_among(values: pd.Series, known: Sequence[str]) -> NDArray[np.bool_]:
    if hashes := {name for name in known if name.startswith(_HIDDEN)}:
        known = [*known, *(value for value in values.unique() if _hidden(value) in hashes)]
    return np.asarray(values.isin(known))


@dataclass(frozen=True)
class NumberColumn:
    """A number or a date. A blank becomes the median, and is marked if training had blanks."""

    name: str
    kind: str
    median: float
    lowest: float
    highest: float
    has_blanks: bool
    # The median size of the values other than 0, and their unit. None where unknown.
    size: float | None = None
    unit: str | None = None

    @property
    def width(self) -> int:
        return 1 + self.has_blanks

    @property
    def feature_names(self) -> list[str]:
        return [self.name, f"{self.name} is blank"][: self.width]

    def hiding_unused(self, is_used: Iterable[bool]) -> "NumberColumn":
        return self

    @property
    def typical(self) -> list[float]:
        return [self.median, 0.0][: self.width]

    def encode(self, values: pd.Series) -> Any:
        numbers = values.to_numpy(np.float64)
        blank = np.isnan(numbers)
        return np.column_stack([np.where(blank, self.median, numbers), blank][: self.width])

    def is_unusual(self, values: pd.Series) -> NDArray[np.bool_]:
        numbers, margin = values.to_numpy(np.float64), _RANGE_MARGIN * (self.highest - self.lowest)
        outside = (numbers < self.lowest - margin) | (numbers > self.highest + margin)
        if self.lowest >= 0:
            # The margin of a wide range reaches below zero, and would hide an income of 38.2.
            outside |= (numbers < self.lowest / 10) & ((numbers != 0) | (self.lowest > margin / 10))
        return np.asarray(outside | (np.isnan(numbers) & (not self.has_blanks)))


@dataclass(frozen=True)
class TextColumn:
    """One 0/1 feature for each common category. Any other has all of them 0."""

    name: str
    kind: str
    common: list[str]
    # Only model files before version 3 name these.
    rare: list[str] = field(default_factory=list)
    # The part of the training rows that had none of the common categories.
    rare_share: float = 0.0

    @property
    def width(self) -> int:
        return len(self.common)

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}={category}" for category in self.common]

    def hiding_unused(self, is_used: Iterable[bool]) -> "TextColumn":
        pairs = zip(self.common, is_used, strict=True)
        common = [name if used else _hidden(name) for name, used in pairs]
        return replace(self, common=common, rare=[])

    @property
    def typical(self) -> list[float]:
        return [1 / self.width for _ in self.common]

    def encode(self, values: pd.Series) -> Any:
        codes, distinct = values.factorize(use_na_sentinel=False)
        places = pd.Index(self.common, dtype="str").get_indexer(distinct)[codes]
        rows = np.flatnonzero(places >= 0)
        shape = (len(values), self.width)
        return sparse.csr_matrix((np.ones(len(rows)), (rows, places[rows])), shape=shape)

    def is_unusual(self, values: pd.Series) -> NDArray[np.bool_]:
        return ~_is_among(values, [*self.common, *self.rare])


@dataclass(frozen=True)
class TraitColumn:
    """A value that every positive has."""

    name: str
    kind: str
    value: str
    width: ClassVar[int] = 1
    typical: ClassVar[list[float]] = [1.0]

    @property
    def feature_names(self) -> list[str]:
        return [f"{self.name}={self.value}"]

    def hiding_unused(self, is_used: Iterable[bool]) -> "TraitColumn":
        return self if any(is_used) else replace(self, value=_hidden(self.value))

    def encode(self, values: pd.Series) -> Any:
        return (values == self.value).to_numpy(np.float64)[:, None]

    def is_unusual(self, values: pd.Series) -> NDArray[np.bool_]:
        return ~_is_among(values, [self.value])


Column = NumberColumn | TextColumn | TraitColumn


def trait_columns(traits: Mapping[str, str]) -> list[TraitColumn]:
    return [TraitColumn(name, "trait", value) for name, value in traits.items()]


def learn_columns(
    features: pd.DataFrame, kinds: Mapping[str, str], units: Mapping[str, str]
) -> list[Column]:
    columns: list[Column] = []
    for name, kind in kinds.items():
        values = features[name]
        if kind == "text":
            counts = values.value_counts().sort_index()
            common = counts[counts >= _MIN_CATEGORY_ROWS]
            rare_share = float(1 - common.sum() / len(values))
            columns.append(TextColumn(name, kind, list(common.index), rare_share=rare_share))
        else:
            known = known_values(values)
            has_blanks, known = len(known) < len(values), known if len(known) else np.zeros(1)
            median, lowest, highest = (float(of(known)) for of in (np.median, np.min, np.max))
            scale = (typical_size(values), units.get(name)) if kind == "number" else (None, None)
            columns.append(NumberColumn(name, kind, median, lowest, highest, has_blanks, *scale))
    return columns


def owners(columns: Sequence[Column]) -> NDArray[np.intp]:
    """For each encoded feature, the place of its column."""
    return np.repeat(np.arange(len(columns)), [column.width for column in columns])


def owners_of(columns: Sequence[Column], features: Sequence[int]) -> list[int]:
    """The places of these encoded features' columns, each once and in their order."""
    return list(dict.fromkeys(owners(columns)[list(features)].tolist()))


def encode(columns: Sequence[Column], features: pd.DataFrame) -> Any:
    blocks = (column.encode(features[column.name]) for column in columns)
    if sum(c.width for c in columns if c.kind == "text") > _MAX_DENSE_CATEGORIES:
        return sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    return np.hstack([block.toarray() if sparse.issparse(block) else block for block in blocks])
