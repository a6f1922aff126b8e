"""What a column that already has a type holds: in a DataFrame, a workbook or a Parquet file."""

import json
import uuid
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pconflearn.core.logits import Floats

SECONDS = "s"
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_SECONDS_PER_DAY = 86_400


def arrow_of(column: pd.Series) -> pa.Array:
    values = pa.array(column, from_pandas=True)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def kind_of(column: pa.Array) -> str:
    """A "number", a "date", "text", or what cannot be learnt from: "binary" or "nested"."""
    of, types = column.type, pa.types
    if _extension(of) == "pandas.period" or types.is_timestamp(of) or types.is_date(of):
        return "date"
    if _is_uuid(of) or types.is_dictionary(of):
        return "text"
    if _extension(of):
        return kind_of(column.storage)
    is_number = types.is_integer(of) or types.is_floating(of) or types.is_decimal(of)
    if is_number or types.is_boolean(of) or is_time_span(column):
        return "number"
    if types.is_nested(of):
        return "nested"
    return "binary" if "binary" in str(of) else "text"


def is_time_span(column: pa.Array) -> bool:
    """A duration, or a time of day, which is the duration since midnight."""
    return bool(pa.types.is_duration(column.type) or pa.types.is_time(column.type))


def is_counted_in_ticks(column: pa.Array) -> bool:
    return bool(pa.types.is_duration(column.type)) or _extension(column.type) == "pandas.period"


def as_numbers(column: pa.Array) -> Floats:
    """NaN where blank. Dates are days since 1970, in UTC, and spans of time are seconds."""
    of = column.type
    if _extension(of) == "pandas.period":
        return as_numbers(pa.array(_periods(column).to_timestamp()))
    if _extension(of):
        return as_numbers(column.storage)
    if pa.types.is_date(of):
        return as_numbers(column.cast(pa.timestamp("ms")))
    if pa.types.is_timestamp(of):
        return ticks(column) / (_TICKS_PER_SECOND[of.unit] * _SECONDS_PER_DAY)
    if is_time_span(column):
        return ticks(column) / _TICKS_PER_SECOND[of.unit]
    if pa.types.is_decimal(of):  # Arrow's own cast is not the nearest float
        column = column.cast(pa.string())
    return np.asarray(column.cast(pa.float64(), safe=False), dtype=np.float64)


def ticks(column: pa.Array) -> Floats:
    """A time or a period as it is stored: a count of its own unit."""
    if _extension(column.type):
        return as_numbers(column.storage)
    return as_numbers(column.view(pa.int64() if column.type.bit_width == 64 else pa.int32()))


def as_text(column: pa.Array) -> pa.Array:
    """As a person would type each value; "" where blank."""
    of = column.type
    if pa.types.is_dictionary(of):
        return as_text(column.dictionary_decode())
    if _extension(of) == "pandas.period":
        text = pa.array(_periods(column).astype("str"), from_pandas=True)
    elif _extension(of) and not _is_uuid(of):
        return as_text(column.storage)
    elif _is_uuid(of) or kind_of(column) in ("binary", "nested"):
        text = pa.array([_spelled(value, of) for value in column.to_pylist()], pa.string())
    elif pa.types.is_duration(of):
        spans = column.cast(pa.duration("us"), safe=False).to_pylist()
        text = pa.array([_spelled(span, of) for span in spans], pa.string())
    elif pa.types.is_floating(of):
        text = _float_text(widened(column))
    else:
        text = column
    return text.cast(pa.large_string()).fill_null("")


def widened(column: pa.Array) -> pa.Array:
    """A short float as the decimal that was meant: 0.8, and not 0.800000012."""
    if pa.types.is_float16(column.type):
        values, places = np.unique(column.to_numpy(zero_copy_only=False), return_inverse=True)
        return pa.array(values.astype(str).astype(np.float64)[places], from_pandas=True)
    if pa.types.is_float32(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    return column


def _float_text(column: pa.Array) -> pa.Array:
    # IDs become floats in a column with a gap, and must not turn into 1e+10.
    is_integer = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 1e18))
    digits = pc.if_else(is_integer, column, None).cast(pa.int64(), safe=False).cast(pa.string())
    return pc.if_else(pc.is_nan(column), "", pc.coalesce(digits, column.cast(pa.string())))


def _spelled(value: Any, of: pa.DataType) -> str | None:
    if isinstance(value, bytes):
        return (
            str(uuid.UUID(bytes=value)) if _is_uuid(of) else value.decode(errors="backslashreplace")
        )
    return None if value is None else str(value)


def _extension(of: pa.DataType) -> str:
    return str(getattr(of, "extension_name", ""))


def _is_uuid(of: pa.DataType) -> bool:
    # Several writers store a UUID as 16 bytes, and do not say so.
    return _extension(of) == "arrow.uuid" or of == pa.binary(16)


def _periods(column: pa.Array) -> pd.PeriodIndex:
    frequency = json.loads(column.type.__arrow_ext_serialize__())["freq"]
    ordinals = column.storage.fill_null(pd.NaT.value).to_numpy()
    return pd.PeriodIndex.from_ordinals(ordinals, freq=frequency)
