"""Rows of cells from delimited text, in whichever encoding and dialect it was saved."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import chardet
import clevercsv

from pconflearn.core.errors import UserError
from pconflearn.estimator.encoding import name_key

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# A table has too few words for a detector to tell one code page from another.
_WESTERN = "cp1252"
_BLOCK_BYTES = 1 << 22
_LINES_TO_SNIFF, _CHARACTERS_TO_SNIFF, _LINES_TO_SEARCH = 200, 10_000, 100_000
# Read after the last line. If it does not come back as a row, a quote has swallowed it.
_END = "\x03end of file"


class TextFile:
    def __init__(self, path: Path, encoding: str | None, wanted: Sequence[str]) -> None:
        self._path = path
        try:
            "".encode(encoding or _WESTERN)  # refuses codecs that are not for text
        except LookupError:
            raise UserError(f"unknown encoding {encoding!r}: try utf-8 or cp1252") from None
        detected = chardet.detect(
            next(_blocks(path)), max_bytes=_BLOCK_BYTES, include_encodings=[*_UNICODE, _WESTERN]
        )["encoding"]
        if not (detected or encoding):
            raise UserError(
                f"{path} holds binary data: give a CSV, TSV, xlsx or Parquet file, unpacked"
            )
        detected = codecs.lookup(detected or _WESTERN).name
        # One option serves a command's several files, so it does not overrule Unicode.
        choices = {"ascii": encoding or "utf-8", _WESTERN: encoding or _WESTERN}
        self.encoding = codecs.lookup(choices.get(detected, detected)).name
        self._is_guess = self.encoding == _WESTERN and not encoding

        lines = list(islice(self._lines(), _LINES_TO_SNIFF))
        # Excel's way to name the delimiter, in a line that it does not show.
        named = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE) if lines else None
        self._hidden_lines = 1 if named else 0
        count = max(5, min(len(lines), _CHARACTERS_TO_SNIFF // max(map(len, lines), default=1)))
        # An escape may be needed only far down.
        later = islice(self._lines(), count, _LINES_TO_SEARCH)
        escaped = islice((line for line in later if "\\" in line), count // 2)
        sample = "".join([*lines[self._hidden_lines :][:count], *escaped])
        marks = [named[1]] if named else _marks_beside(wanted, lines)
        dialect = clevercsv.Detector().detect(sample, marks, method="consistency")
        self.delimiter: str = (dialect and dialect.delimiter) or marks[0]
        self._quote = "'" if dialect and dialect.quotechar == "'" else '"'
        self._escape = "\\" if dialect and dialect.escapechar == "\\" else None
        # Where every delimiter has a space after it, or a quote does, that is no part of the cell.
        spaced = sample.count(f"{self.delimiter} ")
        self._is_spaced = f"{self.delimiter} {self._quote}" in sample or (
            spaced > 0.9 * sample.count(self.delimiter)
        )

    def count_lines(self) -> int:
        return sum(block.count(b"\n") or block.count(b"\r") for block in _blocks(self._path))

    def rows(self) -> Iterator[list[str]]:
        reader = csv.reader(
            chain(islice(self._lines(), self._hidden_lines, None), [_END]),
            delimiter=self.delimiter,
            quotechar=self._quote,
            escapechar=self._escape,
            skipinitialspace=self._is_spaced,
        )
        number, lines_read, previous = 1, 0, [""]
        try:
            for row in reader:
                if row == [_END]:
                    return
                has_line_breaks = reader.line_num > lines_read + 1
                if has_line_breaks and (row[-1].endswith(_END) or self._holds_rows(row, previous)):
                    break
                number, lines_read, previous = number + 1, reader.line_num, row or previous
                yield row
        except csv.Error:  # a cell has outgrown the parser's limit
            pass
        raise UserError(
            f"{self._path}, row {number}: a cell runs on over the rows below, probably because "
            "its opening quote is not closed. Close or remove that quote"
        )

    def _holds_rows(self, row: list[str], previous: list[str]) -> bool:
        """A line inside a quoted cell is laid out like a row: a later quote closed a stray one."""
        text = self.delimiter.join(row)
        if text.count(self.delimiter) < max(2 * (len(previous) - 1), len(row)):
            return False
        first, *others = (_shape(line.split(self.delimiter)) for line in text.splitlines())
        expected = [shape for shape in (first, _shape(previous)) if len(shape) > 1]
        as_wide = [shape for shape in others if len(shape) == len(previous) > 2]
        return len(as_wide) > 2 or any(shape in expected and "9" in shape for shape in others)

    def _lines(self) -> Iterator[str]:
        try:
            with self._path.open(encoding=self.encoding, newline="") as file:
                for number, line in enumerate(file, start=1):
                    if self._is_guess and not line.isascii():
                        self._refuse_other_readings(number, line)
                    # Some databases write a NUL for an empty text.
                    yield line.lstrip("\ufeff").replace("\0", "")
        except UnicodeError:
            raise UserError(
                f"{self._path} is not readable as {self.encoding}: name its encoding with "
                "--encoding, or save it again as CSV UTF-8"
            ) from None

    def _refuse_other_readings(self, number: int, line: str) -> None:
        for word in re.findall(r"[^\s,;|\"]+", line):
            central, cyrillic = (
                word.encode(_WESTERN).decode(page, "replace") for page in ("cp1250", "cp1251")
            )
            if central != word:
                raise UserError(
                    f"{self._path}, line {number}: the file does not say what its letters are. Add "
                    f"--encoding cp1252 for {word[:30]!r}, cp1250 for {central[:30]!r} or cp1251 "
                    f"for {cyrillic[:30]!r}, or name another; or save it again as CSV UTF-8"
                )


def _marks_beside(wanted: Sequence[str], lines: list[str]) -> list[str]:
    """The delimiters that give a wanted column a cell of its own."""
    keys = set(map(name_key, wanted))

    def is_header(line: str, mark: str) -> bool:
        return mark in line and any(name_key(c).strip("\"'") in keys for c in line.split(mark))

    marks = [mark for mark in DELIMITERS if any(is_header(line, mark) for line in lines)]
    return marks or list(DELIMITERS)


def _shape(cells: list[str]) -> str:
    return "".join("9" if re.match(r"\W*\d", cell) else "a" for cell in cells)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            yield block
