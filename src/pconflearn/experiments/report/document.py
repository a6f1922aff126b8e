"""All that the paper and the HTML report say about a run, as plain text, tables and figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from pconflearn.experiments import protocol
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.designs import chosen_experiments
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report import claims as verdicts
from pconflearn.experiments.report import our_claims
from pconflearn.experiments.report.closing import (
    NOT_REPRODUCED,
    NOT_RUN,
    OURS,
    POSTER,
    VERDICTS,
    count_verdicts,
)
from pconflearn.experiments.report.comparison_table import comparison_table
from pconflearn.experiments.report.figure_list import Figure, figures_of
from pconflearn.experiments.report.findings import comparison_findings, findings
from pconflearn.experiments.report.guide import guide_table
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.our_tables import main_table
from pconflearn.experiments.report.settings_table import settings_table
from pconflearn.experiments.report.tables import Cell, Table
from pconflearn.wording import counted, listed

_CREDITS = {
    "fashion_mnist": "Fashion-MNIST is by Xiao, Rasul and Vollgraf.",
    "cifar10": "CIFAR-10 is by Krizhevsky, Nair and Hinton.",
    "digits": "The digits are those of Alpaydin and Kaynak, as bundled with scikit-learn.",
    "fashion_mnist_h": "The votes of Fashion-MNIST-H are by Ishida, Yamane, Charoenphakdee, Niu "
    "and Sugiyama (ICLR 2023), and their annotators.",
    "cifar10h": "The votes of CIFAR-10H are by Peterson, Battleday, Griffiths and Russakovsky "
    "(ICCV 2019), and their annotators.",
}


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    table: Table
    figures: list[Figure] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    sections: list[Section]
    rules: str
    claims: Table


@dataclass(frozen=True)
class Document:
    headline: str
    tally: Table
    paper: Part
    ours: Part
    guide: Table | None
    settings: Table
    provenance: str


def build_document(
    config: Settings,
    results: Mapping[str, pd.DataFrame],
    comparisons: Mapping[str, pd.DataFrame],
    claims: pd.DataFrame,
    rows: pd.DataFrame,
    record: Settings,
) -> Document:
    """`results` and `comparisons` are by experiment, for those that have such a table."""
    experiments = chosen_experiments(config)
    papers: list[Section] = []
    ours: list[Section] = []
    for experiment in experiments:
        title = label(experiment.name)
        if (own := results.get(experiment.name)) is not None:
            text, table = findings(experiment, own, rows), main_table(experiment, own)
            section = Section(title, text, table, figures_of(experiment))
            (ours if experiment.is_ours else papers).append(section)
        if (own := comparisons.get(experiment.name)) is not None:
            text, table = comparison_findings(experiment, own), comparison_table(experiment, own)
            ours.append(Section(f"New methods on {title}", text, table))
    posters_claims, own_claims = (claims[claims["source"] == source] for source in (POSTER, OURS))
    return Document(
        _headline(claims, experiments, rows),
        _tally(posters_claims),
        Part(papers, verdicts.RULES, _claims_table(posters_claims, POSTER)),
        Part(ours, our_claims.RULES, _claims_table(own_claims, OURS)),
        guide_table(experiments, results, comparisons),
        settings_table(experiments),
        _provenance(experiments, rows, record),
    )


def _headline(claims: pd.DataFrame, experiments: list[Experiment], rows: pd.DataFrame) -> str:
    sentences = [f"This run covers {listed([label(e.name) for e in experiments])}."]
    if reduced := [label(e.name) for e in experiments if protocol.is_reduced(e)]:
        sentences.append(f"It is reduced from the protocol for {listed(reduced)}.")
    if failed := int(rows["accuracy"].isna().sum()):
        sentences.append(f"{counted(failed, 'model')} failed.")
    return " ".join([*sentences, count_verdicts(claims.to_dict("records"))])


def _tally(claims: pd.DataFrame) -> Table:
    rows = []
    for experiment, own in claims.groupby("experiment", sort=False):
        counts = [str((own["verdict"] == name).sum()) for name in VERDICTS]
        indications = own["indication"][own["indication"] != ""]
        agreeing = f"{(indications == 'agrees').sum()} of {len(indications)}"
        row = [label(experiment), *counts, agreeing if len(indications) else ""]
        rows.append([Cell(text) for text in row])
    header = ["Experiment", *(name.capitalize() for name in VERDICTS), "Reduced run agrees"]
    return Table("tally", "Verdicts on the poster's claims.", header, [rows])


def _claims_table(claims: pd.DataFrame, source: str) -> Table:
    columns = {"Claim": "statement", "Poster": "poster", "Ours": "ours", "We find": "outcome"}
    caption = "Each claim, with the two mean accuracies behind it, Pconf's first."
    if source == OURS:
        del columns["Poster"]
        caption = (
            "Our own claims. Of two figures, the first is the estimate and the second the truth."
        )
    groups = []
    for experiment, own in claims.groupby("experiment", sort=False):
        rows = [[Cell(label(experiment))]]
        for claim in own.to_dict("records"):
            verdict = claim["indication"] and f"reduced run {claim['indication']}"
            task = verdicts.claim_task_label(experiment, claim["task"])
            texts = [task, *(claim[column] for column in columns.values())]
            failed = claim["verdict"] == NOT_REPRODUCED
            rows.append([*map(Cell, texts), Cell(verdict or claim["verdict"], failed)])
        groups.append(rows)
    caption += f" Where a reduced run agrees or disagrees, the verdict is still: {NOT_RUN}."
    header = ["Task", *columns, "Verdict"]
    name = "claims" if source == POSTER else "our-claims"
    return Table(name, caption, header, groups, word_columns=len(header))


def _provenance(experiments: list[Experiment], rows: pd.DataFrame, record: Settings) -> str:
    packages = ", ".join(f"{name} {version}" for name, version in record["packages"].items())
    made = (
        f"The {len(rows)} rows of trials.csv were made on {listed(record['hardware'])}, by code "
        f"version {listed(sorted(rows['commit'].unique()))}. "
    )
    used = [n for e in experiments if e.dataset for n in (e.dataset.votes_on, e.dataset.name)]
    credits = [text for name, text in _CREDITS.items() if name in used]
    return " ".join([f"{made if len(rows) else ''}The run used {packages}.", *credits])
