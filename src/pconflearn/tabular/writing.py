"""Writing a table a chunk at a time, in the format that its file's name asks for."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pconflearn.core.errors import UserError
from pconflearn.core.files import atomic_path
from pconflearn.tabular.outputs import SHEET
from pconflearn.tabular.reading import limits

# A spreadsheet would run it. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![-+]\d+\.?\d*$)(\s*[-+=@]|[\t\r])")
# Any other unknown ending, such as .txt or .out, gets CSV.
_OTHER_FORMATS = (
    r"\.(xl.*|ods|numbers|(nd)?jsonl?|xml|html?|pdf|feather|arrow|orc|avro|h5|hdf5?|pkl|pickle"
    r"|np[yz]|sav|dta|rds|sas7bdat|db|sqlite3?|gz|bz2|xz|zst|zip|7z|tar)"
)

Chunks = Iterable[pd.DataFrame]


def write_table(path: Path, chunks: Chunks) -> None:
    """All chunks have the same columns. If making one fails, an earlier file stays as it was."""
    writers: dict[str, Callable[[Path, Chunks], None]] = {
        ".xlsx": _workbook,
        **dict.fromkeys((".parquet", ".pq"), _parquet),
        **dict.fromkeys((".tsv", ".tab"), partial(_text, delimiter="\t")),
    }
    ending = path.suffix.lower()
    if ending not in writers and re.fullmatch(_OTHER_FORMATS, ending):
        raise UserError(
            f"cannot write {path} as {ending}: end its name in .csv, .tsv, .xlsx or .parquet"
        )
    with atomic_path(path) as temporary:
        writers.get(ending, _text)(temporary, chunks)


def _rows(chunks: Chunks) -> Iterator[Iterable[Any]]:
    for number, chunk in enumerate(chunks):
        if number == 0:
            yield list(chunk.columns)
        yield from zip(*(chunk[name].tolist() for name in chunk), strict=True)


def _text(path: Path, chunks: Chunks, delimiter: str = ",") -> None:
    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(map(inert, row) for row in _rows(chunks))


def _parquet(path: Path, chunks: Chunks) -> None:
    tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _workbook(path: Path, chunks: Chunks) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet(SHEET)

    def typed(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type = "s"  # never a formula
        return cell

    try:
        for number, row in enumerate(_rows(chunks), start=1):
            limits.require("rows for a workbook", number, limits.XLSX_ROWS, "Write a .csv instead")
            sheet.append([typed(value) for value in row])
    except BaseException:
        sheet.close()
        raise
    book.save(path)
