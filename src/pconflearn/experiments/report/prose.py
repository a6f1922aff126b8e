"""The paper's prose: its template filled in with a run's findings, and the works that it cites."""

import re

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pybtex.database import parse_file
from pybtex.style.formatting.unsrt import Style

from pconflearn.experiments.config.overrides import read_yaml
from pconflearn.experiments.project import TEMPLATES
from pconflearn.experiments.report.blocks import Block, Formula, Paragraph
from pconflearn.experiments.report.claims import MARGIN
from pconflearn.experiments.report.findings import Findings
from pconflearn.experiments.report.poster import POSTER_ALPHA


class Prose:
    """Works are numbered in the order in which its parts are asked for."""

    def __init__(self, found: Findings, alpha: float) -> None:
        loader = FileSystemLoader(TEMPLATES)
        environment = Environment(
            loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
        )
        self._template = environment.get_template("prose.txt.j2")
        values = {"found": found, "alpha": alpha, "margin": MARGIN, "poster_alpha": POSTER_ALPHA}
        self._context = self._template.new_context(
            vars(self._template.make_module(values)) | values
        )
        self._cited: dict[str, int] = {}

    def part(self, name: str) -> list[Block]:
        text = "".join(self._template.blocks[name](self._context))
        paragraphs = (" ".join(own.split()) for own in re.split(r"\n\s*\n", text))
        return [self._block(paragraph) for paragraph in paragraphs if paragraph]

    def references(self) -> list[Block]:
        works = parse_file(TEMPLATES / "references.bib", encoding="utf-8").entries
        entries = Style().format_entries([works[key] for key in self._cited])
        return [Paragraph(e.text.render_as("text"), f"[{self._cited[e.key]}]") for e in entries]

    def _block(self, text: str) -> Block:
        if text.startswith("::"):
            return Formula(**read_yaml(TEMPLATES / "formulas.yaml")[text[2:]])

        def number(citation: re.Match[str]) -> str:
            return f"[{self._cited.setdefault(citation[1], len(self._cited) + 1)}]"

        text = re.sub(r"\[@(\w+)]", number, text)
        led = re.fullmatch(r"\*\*(.+?)\*\* (.*)", text)
        return Paragraph(led[2], led[1]) if led else Paragraph(text)
