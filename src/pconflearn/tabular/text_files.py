"""Rows of cells from delimited text, in whichever encoding and dialect it was saved."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from pconflearn.errors import UserError

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BLOCK_BYTES = 1 << 20
_LINES_TO_SNIFF = 200
# Read after the last line. If it does not come back as a row, a quote has swallowed it.
_END = "\x03end of file"


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path = path
        try:
            self.encoding = codecs.lookup(encoding).name if encoding else _detect_encoding(path)
            "".encode(self.encoding)  # refuses codecs that are not for text
        except LookupError:
            raise UserError(f"unknown encoding {encoding!r}: try utf-8 or cp1252") from None
        lines = list(islice(self._lines(), _LINES_TO_SNIFF))
        # Excel's way to name the delimiter, in a line that it does not show.
        named = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE) if lines else None
        self._hidden_lines = 1 if named else 0
        self.delimiter = named[1] if named else max(DELIMITERS, key=lambda d: _fit(lines, d))

    def count_lines(self) -> int:
        return sum(block.count(b"\n") or block.count(b"\r") for block in _blocks(self._path))

    def rows(self) -> Iterator[list[str]]:
        lines = chain(islice(self._lines(), self._hidden_lines, None), [_END])
        number = 0
        try:
            for number, row in enumerate(_reader(lines, self.delimiter)):  # noqa: B007
                if row == [_END]:
                    return
                if row and row[-1].endswith(_END):
                    break
                yield row
        except csv.Error:  # a cell has outgrown the parser's limit
            number += 1
        raise UserError(
            f"{self._path}, row {number + 1}: a cell runs on and on, probably because its quote "
            "is never closed. Close or remove that quote"
        )

    def _lines(self) -> Iterator[str]:
        try:
            with self._path.open(encoding=self.encoding, newline="") as file:
                first = file.readline()
                if first:
                    yield first.lstrip("\ufeff")
                yield from file
        except UnicodeError:
            raise UserError(
                f"{self._path} is not readable as {self.encoding}: name its encoding with "
                "--encoding, or save it again as CSV UTF-8"
            ) from None


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _fit(lines: list[str], delimiter: str) -> tuple[int, bool, int]:
    """How many rows share one width; of equals, a comma loses, as it may be a decimal mark."""
    try:
        widths = Counter(len(row) for row in _reader(lines, delimiter) if len(row) > 1)
    except csv.Error:
        widths = Counter()
    width, rows = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return rows, bool(rows) and delimiter != ",", width


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            yield block


def _detect_encoding(path: Path) -> str:
    start = next(_blocks(path))[:4096]
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    zeros = start[0::2].count(0), start[1::2].count(0)
    is_packed = start.startswith((b"\x1f\x8b", b"%PDF"))
    if not is_packed and max(zeros) > len(start) / 8 and min(zeros) < max(zeros) / 10:
        return "utf-16-be" if zeros[0] > zeros[1] else "utf-16-le"
    if is_packed or any(zeros):
        raise UserError(
            f"{path} holds binary data: give a CSV, TSV, xlsx or Parquet file, unpacked"
        )
    try:
        for _ in codecs.iterdecode(_blocks(path), "utf-8"):
            pass
    except UnicodeError:
        return "utf-8" if start.startswith(codecs.BOM_UTF8) else "cp1252"
    return "utf-8"
