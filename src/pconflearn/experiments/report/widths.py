"""Fitting a table to the text width of a NeurIPS paper, with no package for scaling boxes."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pconflearn.experiments.report.blocks import Cell, Table, cells
from pconflearn.experiments.report.labels import Label

_TEXT_POINTS, _OUR_TEXT_POINTS = 397, 483
_ROWS_ON_A_PAGE = 58
_HEADING_CHARACTERS = 13
# In the order to try: a font size, the width of its digits in the wider of Times and Computer
# Modern, and the space at each side of a column.
_STYLES = (("footnotesize", 4.5, 5.0), ("footnotesize", 4.5, 3.0), ("scriptsize", 4.0, 2.5))
# In digits. Any other character counts as one.
_WIDTHS = {r"[ .,:;()\[\]iljtfI']": 0.62, r"[A-Z±+<>%w]|-(?=\d)": 1.55, r"[mMW]": 1.8}
_BOLD = 1.15


@dataclass(frozen=True)
class FittedTable:
    table: Table
    size: str
    gap: float
    # One page would not hold it.
    is_long: bool


def fitted(table: Table) -> FittedTable:
    """In a smaller style if need be, and then with its columns in several blocks."""
    numbers = len(table.header) - table.word_columns
    # Only a table with a file of its own goes into other people's papers.
    room = _TEXT_POINTS if table.has_file else _OUR_TEXT_POINTS
    for blocks in range(1, 1 + max(1, numbers if table.has_file else 1)):
        folded = _folded(table, blocks)
        is_long = sum(map(len, folded.groups)) > _ROWS_ON_A_PAGE
        widths = _column_widths(folded)
        for size, digit, gap in _STYLES:
            if table.wraps or digit * sum(widths) + 2 * gap * len(widths) <= room:
                return FittedTable(folded, size, gap, is_long)
    return FittedTable(folded, size, gap, is_long)


def heading_lines(heading: str) -> Sequence[str]:
    if isinstance(heading, Label) and heading.latex:
        return [heading]
    # A word is split only if it would fill two lines.
    words = (len(word) for word in heading.split() if len(word) <= 2 * _HEADING_CHARACTERS)
    width = max([_HEADING_CHARACTERS, *words])
    return textwrap.wrap(heading, width, break_on_hyphens=False) or [""]


def _folded(table: Table, blocks: int) -> Table:
    """Each block repeats the columns of words, under headings of its own."""
    words = table.word_columns
    each = -(-(len(table.header) - words) // blocks)

    def part(row: Sequence[Cell], block: int) -> list[Cell]:
        chosen = [*row[:words], *row[words + block * each :][:each]]
        return list(row) if len(row) == 1 else chosen + cells(*[""] * (words + each - len(chosen)))

    headings = [replace(cell, is_heading=True) for cell in cells(*table.header)]
    groups = [
        [part(row, block) for row in group]
        for block in range(-(-(len(table.header) - words) // max(each, 1)))
        for group in [*[[headings]] * bool(block), *table.groups]
    ]
    return replace(table, header=table.header[: words + each], groups=groups or table.groups)


def _column_widths(table: Table) -> list[float]:
    rows = [[replace(cell, is_heading=True) for cell in cells(*table.header)]]
    rows += [list(row) for group in table.groups for row in group if len(row) > 1]
    return [max(map(_cell_width, column)) for column in zip(*rows, strict=True)]


def _cell_width(cell: Cell) -> float:
    lines = heading_lines(cell.text) if cell.is_heading else [cell.text]
    return max(map(_text_width, lines)) * (_BOLD if cell.emphasis else 1)


def _text_width(text: str) -> float:
    if isinstance(text, Label) and text.latex:
        text = re.sub(r"[${}^_]", "", re.sub(r"\\[a-zA-Z]+", "M", text.latex))
    return len(text) + sum(
        (width - 1) * len(re.findall(kind, text)) for kind, width in _WIDTHS.items()
    )
