"""All that the paper and the HTML report say about a run, as plain text, tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments.about import about
from pconflearn.experiments.experiment import BaseExperiment
from pconflearn.experiments.report import overview, verdicts
from pconflearn.experiments.report.blocks import (
    Block,
    Chapter,
    Document,
    FigureGroup,
    Paragraph,
    sentences,
)
from pconflearn.experiments.report.claims import count_verdicts, judge
from pconflearn.experiments.report.comparison_table import all_methods_table, comparison_table
from pconflearn.experiments.report.findings import find
from pconflearn.experiments.report.guide import guide_table
from pconflearn.experiments.report.prose import Prose
from pconflearn.experiments.report.replication import Replication
from pconflearn.experiments.report.section import (
    APPENDIX,
    DISCUSSION,
    PAPER,
    ReportSection,
    Results,
    section_of,
)
from pconflearn.experiments.report.settings_table import settings_tables
from pconflearn.experiments.report.statistics import method_means

_TITLE = "Binary Classification from Positive-Confidence Data"


@dataclass(frozen=True)
class Compared:
    """An experiment's methods against the baseline, and the summary of them all."""

    comparison: pd.DataFrame
    summary: pd.DataFrame


def judge_claims(
    experiments: Sequence[BaseExperiment], results: Mapping[str, Results]
) -> pd.DataFrame:
    """Only those that the run has the rows for."""
    sections = [section_of(experiment) for experiment in experiments]
    claims = [
        (section.experiment, claim)
        for section in sections
        if section.experiment.name in results
        for claim in section.claims(results[section.experiment.name])
    ]
    return judge(claims, sections[0].statistics.alpha)


class Report:
    """`results` and `compared` are by experiment, for those that have such a table."""

    def __init__(
        self,
        experiments: Sequence[BaseExperiment],
        results: Mapping[str, Results],
        compared: Mapping[str, Compared],
        claims: pd.DataFrame,
    ) -> None:
        self._claims = claims
        self._sections = [section_of(experiment) for experiment in experiments]
        by_name = {section.experiment.name: section for section in self._sections}
        self._results = {by_name[name]: own for name, own in results.items()}
        self._compared = {by_name[name]: own for name, own in compared.items()}
        self._config = experiments[0].config
        self._said: set[str] = set()

    def document(self, rows: pd.DataFrame, record: Mapping[str, Any]) -> Document:
        experiments = [section.experiment for section in self._sections]
        made = Paragraph(_provenance(experiments, rows, record))
        failed = rows["experiment"][rows["accuracy"].isna()].value_counts(sort=False)
        failures = (
            f"In the experiment {name}, {counted(n, 'fit')} failed." for name, n in failed.items()
        )
        caveats = sentences(_scale(self._of(PAPER) or self._sections), *failures)
        explanation = sentences(*(s.headline(own) for s, own in self._results.items()))
        comparisons = {section: own.comparison for section, own in self._compared.items()}
        found = find(self._summaries(), comparisons, self._claims, caveats, explanation)
        prose = Prose(found, self._config.statistics.alpha)
        rules = prose.part("rules") if self._claims["counts"].any() else []
        appendix = [*self._guide(prose), Chapter("Settings", [made, *settings_tables(experiments)])]
        if any(len(self._claims_of(section)) for section in self._of(PAPER)):
            return self._paper(prose, rules, appendix)
        chapters = [Chapter("Method", [*prose.part("short_method"), *rules])]
        chapters += [c for s in self._sections for c in (*self._chapter(s), *self._others(s))]
        title = f"Learning from positives and confidences: the run {self._config.name}"
        return Document(title, self._own_summary(caveats), chapters, appendix)

    def _paper(self, prose: Prose, rules: list[Block], appendix: list[Chapter]) -> Document:
        papers = self._of(PAPER)
        on_poster = [s for s in papers if isinstance(s, Replication) and s.poster_tasks]
        has_leads = bool(verdicts.with_leads(papers))
        tally = verdicts.tally(on_poster, self._claims, _scale(on_poster))
        summary = [*prose.part("abstract"), *tally]
        outcomes = [*verdicts.by_verdict(on_poster, self._claims), *[verdicts.plate()] * has_leads]
        # The main part has room for one probe of the causes: the widest.
        probes = sorted(self._of(DISCUSSION), key=lambda section: -len(section.experiment.tasks))
        chapters = [
            Chapter("Introduction", [*prose.part("introduction"), *[overview.plate()] * has_leads]),
            Chapter("The method", prose.part("method")),
            Chapter("Related work", prose.part("related_work")),
            Chapter("How we test it", [*prose.part("protocol"), *rules]),
            Chapter("Verdicts", outcomes + _led("What differs, and why.", self._reasons(probes))),
            *(chapter for section in papers for chapter in self._chapter(section)),
            *self._discussion(probes[:1]),
            Chapter("Beyond the paper", prose.part("our_methods")),
            Chapter("Conclusion", prose.part("conclusion")),
        ]
        later = [*self._claims_chapter(), *(c for s in probes[1:] for c in self._chapter(s))]
        later += [chapter for section in self._sections for chapter in self._others(section)]
        later += [chapter for section in self._of(APPENDIX) for chapter in self._chapter(section)]
        title, chapters = f"{_TITLE}: a reproduction", [c for c in chapters if c.blocks]
        return Document(title, summary, chapters, later + appendix, prose.references())

    def _new(self, texts: list[str]) -> Paragraph:
        fresh = [text for text in texts if text not in self._said]
        self._said.update(fresh)
        return Paragraph(sentences(*fresh))

    def _of(self, part: str) -> list[ReportSection]:
        return [section for section in self._results if section.part == part]

    def _claims_of(self, section: ReportSection) -> pd.DataFrame:
        return self._claims[self._claims["experiment"] == section.experiment.name]

    def _reasons(self, probes: list[ReportSection]) -> list[str]:
        gaps = [text for s in self._of(PAPER) for text in s.reasons(self._results[s])]
        causes = next(filter(None, (s.reasons(self._results[s]) for s in probes)), None)
        untested = ["This run varies none of our assumptions, and so shows no cause."]
        return gaps + (causes or untested) if gaps else []

    def _own_summary(self, caveats: str) -> list[Block]:
        covers = f"This run covers {listed([section.title for section in self._sections])}."
        blocks: list[Block] = [Paragraph(sentences(covers, caveats, count_verdicts(self._claims)))]
        for section, summary in self._summaries().items():
            blocks.append(
                Paragraph(section.means_sentence(method_means(summary)), f"{section.title}.")
            )
        return blocks

    def _summaries(self) -> dict[ReportSection, pd.DataFrame]:
        """Of all methods, for each experiment that has any."""
        found = {s: own.summary for s, own in self._results.items() if len(own.rows)}
        found |= {section: own.summary for section, own in self._compared.items()}
        return {section: found[section] for section in self._sections if section in found}

    def _chapter(self, section: ReportSection, is_subsection: bool = False) -> list[Chapter]:
        if not (results := self._results.get(section)):
            return []
        blocks: list[Block] = [self._new(section.findings(results)), section.table(results)]
        if section.part == DISCUSSION:
            blocks += map(Paragraph, section.discussion(results))
        for caption, figures in groupby(section.figures(), lambda figure: figure.caption):
            blocks.append(FigureGroup([figure.name for figure in figures], caption))
        blocks += section.more_tables(results)
        if section.part != PAPER:
            blocks += verdicts.claims_blocks(section, self._claims_of(section))
        return [Chapter(section.with_scale(), blocks, is_subsection)]

    def _claims_chapter(self) -> list[Chapter]:
        tables = [verdicts.claims_blocks(s, self._claims_of(s)) for s in self._of(PAPER)]
        return [Chapter("Every claim", [block for blocks in tables for block in blocks])]

    def _others(self, section: ReportSection) -> list[Chapter]:
        if not (compared := self._compared.get(section)):
            return []
        methods = section.experiment.compared_methods
        means = section.means_sentence(method_means(compared.summary))
        blocks: list[Block] = [self._new([*section.explain(methods), means])]
        is_new = list(compared.summary["method"].unique()) != section.experiment.table_methods
        if is_new and set(methods) & set(self._config.own_methods):
            blocks.append(all_methods_table(section, compared.summary))
        blocks.append(comparison_table(section, compared.comparison))
        return [Chapter(f"New methods on {section.with_scale()}", blocks)]

    def _discussion(self, probes: list[ReportSection]) -> list[Chapter]:
        blocks = [
            paragraph
            for section in self._of(PAPER)
            for paragraph in _led(
                f"{section.with_scale()}.", section.discussion(self._results[section])
            )
        ]
        return [Chapter("Discussion", blocks), *(c for s in probes for c in self._chapter(s, True))]

    def _guide(self, prose: Prose) -> list[Chapter]:
        table = guide_table((s, s.guide(summary)) for s, summary in self._summaries().items())
        return [Chapter("Which method to use", [*prose.part("hindsight"), table])] if table else []


def _led(lead: str, texts: list[str]) -> list[Block]:
    return [Paragraph(text, "" if place else lead) for place, text in enumerate(texts)]


def _scale(sections: Sequence[ReportSection]) -> str:
    return sentences(*(f"{s.title} is {_uncapped(s.note)}" for s in sections if s.note))


def _uncapped(note: str) -> str:
    """`Reduced run: ...` as the end of a sentence."""
    kind, _, details = note.partition(": ")
    return f"{'a ' * kind.endswith('run')}{kind.lower()} ({details.removesuffix('.')})."


def _provenance(
    experiments: Sequence[BaseExperiment], rows: pd.DataFrame, record: Mapping[str, Any]
) -> str:
    packages = ", ".join(f"{name} {version}" for name, version in record["packages"].items())
    made = (
        f"The {len(rows):,} rows of trials.csv were made on {listed(record['hardware'])}, by code "
        f"version {listed(sorted(rows['commit'].unique()))}."
    )
    used = [n for e in experiments if e.dataset for n in (e.dataset.votes_on, e.dataset.name)]
    credits = [text for name, text in about("credits").items() if name in used]
    source = f"Pconf is from Takashi Ishida, Gang Niu and Masashi Sugiyama, {_TITLE}, NeurIPS 2018."
    return sentences(made * bool(len(rows)), f"The run used {packages}.", *credits, source)
