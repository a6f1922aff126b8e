"""What a document is made of, besides tables. Both templates show each kind."""

from collections.abc import Sequence
from dataclasses import dataclass

from pconflearn.experiments.report.tables import Table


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
