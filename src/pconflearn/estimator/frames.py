"""A DataFrame's columns as the values that `encoding` takes."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from pconflearn.core.errors import InvalidValueError
from pconflearn.estimator.encoding import Column, categories, learn_columns
from pconflearn.estimator.typed_columns import arrow_of, as_numbers, as_text, kind_of


def learn_frame(frame: pd.DataFrame, population: pd.DataFrame | None) -> list[Column]:
    kinds = {str(name): _kind(column) for name, column in frame.items()}
    if len(kinds) < frame.shape[1]:
        raise InvalidValueError("two columns have one name: rename either")
    parts = [_values(part, kinds) for part in (frame, population) if part is not None]
    columns = learn_columns(pd.concat(parts), kinds, {})
    if not any(column.width for column in columns):
        raise InvalidValueError("there is no number, and no category common enough to learn from")
    return columns


def frame_values(frame: pd.DataFrame, columns: Sequence[Column]) -> pd.DataFrame:
    return _values(frame, {column.name: column.kind for column in columns})


def _values(frame: pd.DataFrame, kinds: dict[str, str]) -> pd.DataFrame:
    values = {}
    for (name, kind), (_, column) in zip(kinds.items(), frame.items(), strict=True):
        typed = _typed(column)
        if kind == "text":
            values[name] = _categories(typed)
        elif (numbers := _numbers(typed, kind)) is None or np.isinf(numbers).any():
            raise InvalidValueError(f"column {name!r} must hold finite {kind}s, or be blank")
        else:
            values[name] = numbers
    return pd.DataFrame(values)


def _typed(column: pd.Series) -> pa.Array:
    try:
        return arrow_of(column)
    except (pa.ArrowException, TypeError):  # values of several types
        return arrow_of(column.astype("str"))


def _categories(typed: pa.Array) -> pd.Series:
    return categories(pd.Series(pd.array(as_text(typed), dtype="str")))


def _kind(column: pd.Series) -> str:
    typed = _typed(column)
    if (kind := kind_of(typed)) in ("binary", "nested"):
        raise InvalidValueError(f"column {column.name!r} holds {kind} values: leave it out")
    if kind != "text" or isinstance(column.dtype, pd.CategoricalDtype):
        return kind
    is_code = column.astype("str").str.match(r"0\d").any()
    return "text" if is_code or _numbers(typed, "number") is None else "number"


def _numbers(typed: pa.Array, kind: str) -> np.ndarray | None:
    if kind_of(typed) == kind:
        return as_numbers(typed)
    text = _categories(typed)
    if kind == "number" or (text == "").all():
        with suppress(ValueError):
            return np.asarray(text.replace("", "nan").to_numpy(), dtype=np.float64)
    return None
