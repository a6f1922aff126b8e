"""Batches of typed columns from a Parquet file, or from a folder of them."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.dataset as ds

from pconflearn.core.errors import UserError
from pconflearn.estimator.typed_columns import widened
from pconflearn.tabular.reading.log import reading

# Their folders keep the files of rows that have since been changed or deleted.
_VERSIONED = {"_delta_log": "Delta", ".hoodie": "Hudi", "metadata/*.metadata.json": "Iceberg"}


class ParquetTable:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._kind = "a folder of Parquet files" if path.is_dir() else "a Parquet file"
        # Until pandas has once given Arrow a period, Arrow reads periods as integers.
        pa.array(pd.array([], dtype="period[D]"))
        with reading(path, self._kind):
            self._data = _open_folder(path) if path.is_dir() else ds.dataset(path)
            self.rows: int = self._data.count_rows()
        self.names: list[str] = self._data.schema.names
        self.description = self._kind if path.is_dir() else "Parquet"

    def batches(self, rows: int) -> Iterator[list[pa.Array]]:
        """Of about that many rows each, however small the files are."""
        held: list[pa.RecordBatch] = []
        ahead = {"batch_readahead": 1, "fragment_readahead": 1, "use_threads": False}
        with reading(self._path, self._kind):
            for batch in self._data.to_batches(batch_size=rows, **ahead):
                held.append(batch)
                if sum(map(len, held)) >= rows:
                    yield _columns(held)
                    held = []
            if sum(map(len, held)):
                yield _columns(held)


def _columns(batches: list[pa.RecordBatch]) -> list[pa.Array]:
    columns = (column.combine_chunks() for column in pa.Table.from_batches(batches).columns)
    return [widened(column) for column in columns]


def _open_folder(path: Path) -> ds.Dataset:
    for pattern, system in _VERSIONED.items():
        if any(path.glob(pattern)):
            raise UserError(
                f"{path} is a table of {system}, which also holds old versions of its rows: export "
                "the current ones as Parquet or CSV"
            )
    files = list(ds.dataset(path, schema=pa.schema([])).get_fragments())
    if not files:
        raise UserError(f"{path} is a folder with no Parquet file in it: name the table's file")
    # As text, so that region=01 keeps its zero. A column that some files lack is blank in those.
    stored = pa.unify_schemas([f.physical_schema for f in files], promote_options="permissive")
    folders = (part for f in files for part in Path(f.path).relative_to(path).parts[:-1])
    keys = dict.fromkeys(part.partition("=")[0] for part in folders if "=" in part)
    named = pa.schema([(key, pa.string()) for key in keys if key not in stored.names])
    partitioning = ds.partitioning(named, flavor="hive")
    return ds.dataset(path, schema=pa.unify_schemas([stored, named]), partitioning=partitioning)
