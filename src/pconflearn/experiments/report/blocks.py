"""What a document is made of, as plain text and emphasis. Both templates show each kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from pconflearn.experiments.report.labels import plus_minus


@dataclass(frozen=True)
class Cell:
    text: str
    emphasis: bool = False
    # Of a further block of columns, in a table that was too wide.
    is_heading: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: Sequence[str]
    # Groups of rows, with a rule between them. A row of one cell is a heading.
    groups: Sequence[Sequence[Sequence[Cell]]]
    # How many columns, from the left, hold words rather than numbers.
    word_columns: int = 1
    # Its second column is long, and is wrapped.
    wraps: bool = False
    # It has a LaTeX file of its own, which the paper reads.
    has_file: bool = False


def cells(*texts: str) -> list[Cell]:
    return [Cell(text) for text in texts]


def sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))


def read_summary(path: Path) -> pd.DataFrame:
    names = {"task": "str", "method": "str"}
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def accuracy_cell(cell: pd.Series, decimals: int) -> Cell:
    if cell["failed"]:
        return Cell(f"{cell['failed']} of {cell['n']} failed")
    text = plus_minus(cell["mean"], cell["sd"], decimals)
    return Cell(text + constant_mark(cell["constant"]), bool(cell["best"]))


def constant_mark(count: float) -> str:
    return f" ({count:.0f})" if pd.notna(count) and count else ""


@dataclass(frozen=True)
class Paragraph:
    text: str
    # In bold, before the text.
    lead: str = ""


@dataclass(frozen=True)
class FigureGroup:
    """Figures under one caption."""

    names: Sequence[str]
    caption: str


@dataclass(frozen=True)
class Formula:
    # The body of an `align*`, which is not escaped.
    latex: str
    # The same as plain text.
    lines: Sequence[str]


Block = Paragraph | FigureGroup | Formula | Table


@dataclass(frozen=True)
class Chapter:
    title: str
    blocks: Sequence[Block]
    is_subsection: bool = False


@dataclass(frozen=True)
class Document:
    title: str
    summary: Sequence[Block]
    chapters: Sequence[Chapter]
    appendix: Sequence[Chapter]
    references: Sequence[Block] = ()
