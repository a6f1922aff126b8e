"""All that the paper and the HTML report say about a run, as plain text, tables and figures."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from pconflearn.experiments import protocol
from pconflearn.experiments.job import Settings
from pconflearn.experiments.planning.experiment import Experiment, chosen_experiments
from pconflearn.experiments.report import claims as verdicts
from pconflearn.experiments.report.closing import NOT_REPRODUCED, NOT_RUN, VERDICTS, count_verdicts
from pconflearn.experiments.report.figure_list import Figure, figures_of
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.poster import AGREEMENT_RULE, beside_poster
from pconflearn.experiments.report.tables import Cell, Table, accuracy_table, describe_test
from pconflearn.wording import counted, listed

_CREDITS = {
    "fashion_mnist": "Fashion-MNIST is by Xiao, Rasul and Vollgraf.",
    "cifar10": "CIFAR-10 is by Krizhevsky, Nair and Hinton.",
    "digits": "The digits are those of Alpaydin and Kaynak, as bundled with scikit-learn.",
}


@dataclass(frozen=True)
class Section:
    title: str
    text: str
    table: Table
    figures: list[Figure]


@dataclass(frozen=True)
class Document:
    headline: str
    tally: Table
    rules: str
    sections: list[Section]
    claims: Table
    settings: Table
    provenance: str


def build_document(
    config: Settings,
    summaries: Mapping[str, pd.DataFrame],
    claims: pd.DataFrame,
    rows: pd.DataFrame,
    record: Settings,
) -> Document:
    experiments = chosen_experiments(config)
    sections = [
        Section(
            label(experiment.name),
            _findings(experiment, summaries[experiment.name], rows),
            accuracy_table(experiment, summaries[experiment.name]),
            figures_of(experiment),
        )
        for experiment in experiments
    ]
    return Document(
        _headline(claims, experiments, rows),
        _tally(claims),
        verdicts.RULES,
        sections,
        _claims_table(claims),
        _settings_table(experiments),
        _provenance(experiments, rows, record),
    )


def _headline(claims: pd.DataFrame, experiments: list[Experiment], rows: pd.DataFrame) -> str:
    sentences = [f"This run covers {listed([label(e.name) for e in experiments])}."]
    if reduced := [label(e.name) for e in experiments if protocol.is_reduced(e)]:
        sentences.append(f"It is reduced from the protocol for {listed(reduced)}.")
    if failed := int(rows["accuracy"].isna().sum()):
        sentences.append(f"{counted(failed, 'model')} diverged.")
    return " ".join([*sentences, count_verdicts(claims["verdict"])])


def _findings(experiment: Experiment, summary: pd.DataFrame, rows: pd.DataFrame) -> str:
    tasks = counted(len(experiment.tasks), "task")
    sentences = [f"Mean accuracy over {tasks}: {_averages(summary, 'mean')}."]
    both = beside_poster(experiment, summary)
    if not both.empty:
        if len(both) < len(summary):
            sentences.append(f"On the tasks in our copy of the poster: {_averages(both, 'mean')}.")
        sentences += [
            f"The poster has {_averages(both, 'poster_mean')}.",
            f"Of its {len(both)} cells, {both['agrees'].sum()} are within {AGREEMENT_RULE} "
            "of ours.",
        ]
    own = rows[(rows["experiment"] == experiment.name) & rows["method"].isin(["pconf", "weighted"])]
    if len(ties := own["ties"].dropna()):
        sentences.append(
            f"For Pconf and Weighted, the lowest validation error was shared by several epochs in "
            f"{(ties > 1).sum()} of {len(ties)} fits, so the tie-break chose those models."
        )
    return " ".join([*sentences, protocol.scale_note(experiment)]).strip()


def _averages(cells: pd.DataFrame, column: str) -> str:
    means = cells.groupby("method", sort=False)[column].agg(lambda cell: cell.mean(skipna=False))
    return ", ".join(
        f"{label(method)} {'undefined (failed trials)' if pd.isna(mean) else f'{mean:.1f}'}"
        for method, mean in means.items()
    )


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


def _claims_table(claims: pd.DataFrame) -> Table:
    groups = []
    for experiment, own in claims.groupby("experiment", sort=False):
        rows = [[Cell(label(experiment))]]
        for claim in own.itertuples():
            verdict = f"reduced run {claim.indication}" if claim.indication else claim.verdict
            task = verdicts.claim_task_label(experiment, claim.task)
            texts = [task, claim.statement, claim.poster, claim.ours, claim.outcome]
            failed = claim.verdict == NOT_REPRODUCED
            rows.append([*map(Cell, texts), Cell(verdict, failed)])
        groups.append(rows)
    caption = (
        "Each claim, with the two mean accuracies behind it, Pconf's first. Where a reduced run "
        f"agrees or disagrees, the verdict is still: {NOT_RUN}."
    )
    header = ["Task", "Claim", "Poster", "Ours", "We find", "Verdict"]
    return Table("claims", caption, header, groups, word_columns=len(header))


def _settings_table(experiments: list[Experiment]) -> Table:
    first = experiments[0]
    groups = [
        [
            [Cell("All experiments")],
            *_text_rows(
                ("red entries", "the best method, and those that a t-test at 5% ties with it", "P"),
                ("test in this run", describe_test(first), "A"),
                ("standard deviation", "with n-1 in the denominator", "A"),
                ("root seed", str(first.config["seed"]), "A"),
            ),
        ]
    ]
    for experiment in experiments:
        rows = [[Cell(label(experiment.name))]]
        provenance = "A" if experiment.name == "digits" else "P"
        trials = protocol.Setting("", "trials", protocol.TRIALS, provenance)
        rows.append(_setting_row(trials, experiment.trials))
        rows += [_setting_row(s, s.used(experiment)) for s in protocol.SETTINGS[experiment.name]]
        groups.append(rows + _text_rows(*protocol.FACTS[experiment.name]))
    key = "; ".join(f"{mark}: {meaning}" for mark, meaning in protocol.PROVENANCE.items())
    caption = f"This run's settings and where each comes from. {key}."
    return Table("settings", caption, ["Setting", "Value", "From"], groups, word_columns=3)


def _setting_row(setting: protocol.Setting, used: object) -> list[Cell]:
    value = protocol.show(used)
    if protocol.differs(setting, used):
        value += f" (protocol: {protocol.show(setting.value)}, {setting.provenance})"
        return [Cell(setting.label), Cell(value), Cell("changed", emphasis=True)]
    return [Cell(setting.label), Cell(value), Cell(setting.provenance)]


def _text_rows(*rows: tuple[str, str, str]) -> list[list[Cell]]:
    return [[Cell(text) for text in row] for row in rows]


def _provenance(experiments: list[Experiment], rows: pd.DataFrame, record: Settings) -> str:
    packages = ", ".join(f"{name} {version}" for name, version in record["packages"].items())
    return " ".join(
        [
            f"The {len(rows)} rows of trials.csv were made on {listed(record['hardware'])}, by "
            f"code version {listed(sorted(rows['commit'].unique()))}, with {packages}.",
            *(_CREDITS[e.name] for e in experiments if e.name in _CREDITS),
        ]
    )
