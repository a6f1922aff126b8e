"""Opening any table: its header, then its cells as text, a chunk at a time."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from pconflearn.errors import UserError
from pconflearn.tabular import limits
from pconflearn.tabular.options import ReadOptions
from pconflearn.tabular.text_files import DELIMITERS, TextFile
from pconflearn.tabular.typed_files import Workbook, arrow_text, reading
from pconflearn.wording import unknown

_CELLS_PER_CHUNK = 500_000
_ROWS_ABOVE_HEADER = 100
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Table:
    path: Path
    # How it is read, in words.
    description: str
    names: list[str]
    # Text cells, "" where empty, indexed by the row's number in a spreadsheet. Read once.
    chunks: Iterator[pd.DataFrame]
    # Roughly; 0 where that cannot be known without reading it all.
    rows: int = 0
    is_comma_separated: bool = False

    def find(self, name: str) -> str | None:
        return next((own for own in self.names if name_key(own) == name_key(name)), None)

    def column(self, name: str) -> str:
        if found := self.find(name):
            return found
        raise UserError(f"{self.path}: {unknown('column', name, self.names)}")


def name_key(text: str) -> str:
    """What is left of a name or a category once letter case and spacing are set aside."""
    plain = unicodedata.normalize("NFKC", text).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(plain.replace("\u2019", "'").casefold().split())


@contextmanager
def open_table(path: Path, wanted: Sequence[str], options: ReadOptions) -> Iterator[Table]:
    """The header is the row with the most of the `wanted` column names."""
    if not path.is_file():
        raise UserError(f"there is no file {path}: check the name and the folder")
    with path.open("rb") as file:
        start = file.read(4)
    if not start:
        raise UserError(f"{path} is empty: save the table again")
    if start == _OLD_EXCEL:
        raise UserError(f"{path} is an old or locked Excel file: save it as xlsx, with no password")
    if start == b"PAR1":
        yield _parquet(path)
    elif start == b"PK\x03\x04":
        with closing(Workbook(path)) as book:
            sheet = _choose_sheet(book, wanted, options.sheet)
            yield _from_rows(path, f"sheet {sheet!r} of a workbook", book.rows(sheet), wanted)
    else:
        text = TextFile(path, options.encoding)
        kind = f"{text.encoding} text, split at {DELIMITERS.get(text.delimiter, text.delimiter)}"
        yield _from_rows(path, kind, text.rows(), wanted, text.count_lines(), text.delimiter == ",")


def _choose_sheet(book: Workbook, wanted: Sequence[str], name: str | None) -> str:
    if name is None:
        tops = {sheet: _top(book.rows(sheet)) for sheet in book.sheets}
        return max(tops, key=lambda s: max(map(_header_score(wanted), tops[s]), default=(0, 0)))
    for sheet in book.sheets:
        if name_key(sheet) == name_key(name):
            return sheet
    raise UserError(unknown("sheet", name, book.sheets))


def _top(rows: Iterator[list[str]]) -> list[list[str]]:
    top = []
    for row in islice(rows, _ROWS_ABOVE_HEADER):
        limits.require_few_columns(len(row) - row.count(""))
        top.append(row)
    return top


def _header_score(wanted: Sequence[str]) -> Callable[[list[str]], tuple[int, int]]:
    keys = set(map(name_key, wanted))
    return lambda row: (len(keys & set(map(name_key, row))), sum(bool(c.strip()) for c in row))


def _from_rows(
    path: Path,
    kind: str,
    rows: Iterator[list[str]],
    wanted: Sequence[str],
    count: int = 0,
    is_comma_separated: bool = False,
) -> Table:
    top = _top(rows)
    header = max(top, key=_header_score(wanted), default=[])
    if not any(cell.strip() for cell in header):
        raise UserError(f"{path} has no table in it: save it again, with a header row")
    above = top.index(header) + 1
    names = _names(path, header)
    body = chain(top[above:], rows)

    def chunks() -> Iterator[pd.DataFrame]:
        first, width = above + 1, len(header)
        while block := list(islice(body, max(1, _CELLS_PER_CHUNK // width))):
            for offset, row in enumerate(block):
                if len(row) > width and any(cell.strip() for cell in row[width:]):
                    raise UserError(
                        f"{path}, row {first + offset}: it has {len(row)} cells, and the header "
                        f"{width}. Put quotes around a value that holds the delimiter"
                    )
                if row in (header, ["```"]):  # from exports pasted end to end, or from Markdown
                    row = []
                if len(row) != width:
                    block[offset] = (row + [""] * width)[:width]
            cells = pa.array(list(chain.from_iterable(block)), pa.large_string())
            columns = {name: cells[place::width] for place, name in names.items()}
            yield _frame(columns, first)
            first += len(block)

    description = f"{kind}, with the header in row {above}"
    return Table(path, description, list(names.values()), chunks(), count, is_comma_separated)


def _parquet(path: Path) -> Table:
    with reading(path, "a Parquet file"):
        file = pq.ParquetFile(path)
    limits.require_few_columns(len(file.schema_arrow))
    header = ["" if name.startswith("__index_level_") else name for name in file.schema_arrow.names]
    names = _names(path, header)

    def chunks() -> Iterator[pd.DataFrame]:
        first = 1
        with reading(path, "a Parquet file"), file:
            for batch in file.iter_batches(max(1, _CELLS_PER_CHUNK // len(header))):
                yield _frame({n: arrow_text(batch.column(p)) for p, n in names.items()}, first)
                first += batch.num_rows

    return Table(path, "Parquet", list(names.values()), chunks(), file.metadata.num_rows)


def _names(path: Path, header: list[str]) -> dict[int, str]:
    """By position. A column with no name, such as a saved index, is passed over."""
    names = {place: " ".join(cell.split()) for place, cell in enumerate(header) if cell.strip()}
    for key, count in Counter(map(name_key, names.values())).items():
        if count > 1:
            raise UserError(f"{path} has {count} columns named {key!r}: rename all but one")
    return names


def _frame(columns: dict[str, pa.Array], first: int) -> pd.DataFrame:
    frame = pd.DataFrame({name: pd.array(cells, dtype="str") for name, cells in columns.items()})
    frame.index = pd.RangeIndex(first, first + len(frame))
    return without_empty_rows(frame)


def without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    is_empty = np.ones(len(frame), dtype=bool)
    for name in frame:
        is_empty &= (frame[name].str.strip() == "").to_numpy()
        if not is_empty.any():
            return frame
    return frame[~is_empty]
