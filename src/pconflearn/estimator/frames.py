"""A DataFrame's columns, given their kinds and encoded."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pconflearn.core.errors import InvalidValueError
from pconflearn.core.logits import Floats
from pconflearn.estimator.encoding import Column, categories, encode, learn_columns
from pconflearn.estimator.typed_columns import arrow_of, as_numbers, as_text, kind_of


def learn_frame(
    frame: pd.DataFrame, population: pd.DataFrame | None
) -> tuple[list[Column], list[Any]]:
    """The columns, and each of the frames encoded."""
    learnt = {str(name): _kind_and_values(column) for name, column in frame.items()}
    if len(learnt) < frame.shape[1]:
        raise InvalidValueError("two columns have one name: rename either")
    kinds = {name: kind for name, (kind, _) in learnt.items()}
    parts = [pd.DataFrame({name: _checked(name, *pair) for name, pair in learnt.items()})]
    parts += [] if population is None else [_values(population, kinds)]
    columns = learn_columns(pd.concat(parts), kinds, {})
    if not any(column.width for column in columns):
        raise InvalidValueError("there is no number, and no category common enough to learn from")
    return columns, [encode(columns, part) for part in parts]


def encode_frame(frame: pd.DataFrame, columns: Sequence[Column]) -> Any:
    return encode(columns, _values(frame, {column.name: column.kind for column in columns}))


def _values(frame: pd.DataFrame, kinds: dict[str, str]) -> pd.DataFrame:
    pairs = zip(kinds.items(), frame.items(), strict=True)
    return pd.DataFrame({n: _checked(n, kind, _as_kind(c, kind)) for (n, kind), (_, c) in pairs})


def _checked(name: str, kind: str, values: Any) -> Any:
    if kind != "text" and (values is None or np.isinf(values).any()):
        raise InvalidValueError(f"column {name!r} must hold finite {kind}s, or be blank")
    return values


def _typed(column: pd.Series) -> pa.Array:
    try:
        return arrow_of(column)
    except (pa.ArrowException, TypeError):  # values of several types
        return arrow_of(column.astype("str"))


def _categories(typed: pa.Array) -> pd.Series:
    return categories(pd.Series(pd.array(as_text(typed), dtype="str")))


def _kind_and_values(column: pd.Series) -> tuple[str, Any]:
    typed = _typed(column)
    if (kind := kind_of(typed)) in ("binary", "nested"):
        raise InvalidValueError(f"column {column.name!r} holds {kind} values: leave it out")
    if kind != "text":
        return kind, as_numbers(typed)
    text = _categories(typed)
    if isinstance(column.dtype, pd.CategoricalDtype) or (numbers := _numbers(text)) is None:
        return "text", text
    is_code = column.astype("str").str.match(r"0\d").any()
    return ("text", text) if is_code else ("number", numbers)


def _as_kind(column: pd.Series, kind: str) -> Any:
    """None if it cannot be."""
    typed = _typed(column)
    if kind_of(typed) == kind != "text":
        return as_numbers(typed)
    text = _categories(typed)
    if kind == "text":
        return text
    return _numbers(text) if kind == "number" or (text == "").all() else None


def _numbers(text: pd.Series) -> Floats | None:
    with suppress(ValueError):
        return np.asarray(text.replace("", "nan").to_numpy(), dtype=np.float64)
    return None
