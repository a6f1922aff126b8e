"""What the report asks of a family of experiments, and the usual answers.

An experiment names its subclass as its `report`. Planning a run imports that, so it leaves
importing matplotlib to `canvas`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar

import pandas as pd
from numpy.typing import NDArray

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.about import about
from pconflearn.experiments.catalog import FAMILIES
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.experiment import NOT_COMPETING, BaseExperiment, Experiment
from pconflearn.experiments.report.blocks import (
    Cell,
    Table,
    accuracy_cell,
    cells,
    read_summary,
    sentences,
)
from pconflearn.experiments.report.canvas import Drawing
from pconflearn.experiments.report.claims import ALL_TASKS, Claim
from pconflearn.experiments.report.labels import Label, label, number
from pconflearn.experiments.report.statistics import (
    CONSTANT_PERCENT,
    accuracies,
    mean_by_trial,
    method_means,
    summarise,
)
from pconflearn.experiments.results import layout
from pconflearn.experiments.results.study_table import read_study

# Where in the report a section goes.
PAPER, DISCUSSION, APPENDIX = "paper", "discussion", "appendix"


@dataclass(frozen=True)
class Results:
    """An experiment's file of results, and its rows of trials.csv."""

    summary: pd.DataFrame
    rows: pd.DataFrame

    @cached_property
    def accuracies(self) -> dict[str, dict[str, pd.Series]]:
        return accuracies(self.rows)

    @cached_property
    def aucs(self) -> dict[str, dict[str, pd.Series]]:
        return accuracies(self.rows, "auc")

    def by_trial(self, tasks: list[str], method: str, metric: str = "accuracy") -> pd.Series:
        found = self.aucs if metric == "auc" else self.accuracies
        return mean_by_trial([found[task][method] for task in tasks])


@dataclass(frozen=True)
class FirstTrial:
    # The positives, with their confidences.
    train: Sample
    negatives: NDArray[Any]
    # By method: from inputs to scores.
    scorers: Mapping[str, Callable[[NDArray[Any]], NDArray[Any]]]


@dataclass(frozen=True)
class Figure:
    name: str
    caption: str
    # How the run departs from the protocol.
    note: str
    draw: Callable[[Results], Drawing] | None = None
    # Or else it is of one trial, and is drawn from a task's data and these methods' models.
    draw_trial: Callable[[FirstTrial], Drawing] | None = None
    task: str = ""
    methods: Sequence[str] = ()


class ReportSection:
    """Has a row for each task and a column for each method, as on the poster."""

    results_file: ClassVar[str] = layout.SUMMARY
    usual_decimals: ClassVar[int] = 1

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.statistics = experiment.config.statistics
        self.own_caption = experiment.config.captions.get(experiment.name, "")
        tables = experiment.config.tables
        self.decimals = self.usual_decimals if tables.digits is None else tables.digits
        self.emphasis = tables.emphasis
        self.title = label(experiment.name)
        self.note = protocol.scale_note(experiment)

    def with_scale(self, name: str = "") -> str:
        """`name`, or else the title, as it stands before numbers that have no caption."""
        return (name or self.title) + " (reduced run)" * protocol.is_reduced(self.experiment)

    @property
    def part(self) -> str:
        return PAPER if protocol.is_papers(self.experiment) else APPENDIX

    @property
    def has_results(self) -> bool:
        return bool(self.experiment.table_methods)

    @property
    def test_name(self) -> str:
        test = {"paired": "paired", "welch": "Welch"}[self.statistics.test]
        return f"two-sided {test} t-test at the {100 * self.statistics.alpha:g}% level"

    def label(self, method: str) -> str:
        own = self.experiment.config.own_methods.get(method)
        return Label(str(own.label or method), own.latex_label) if own else label(method)

    def summarise(self, rows: pd.DataFrame) -> pd.DataFrame:
        return summarise(rows, self.statistics.test, self.statistics.alpha).assign(note=self.note)

    def results(self, path: Path, rows: pd.DataFrame) -> Results:
        own = rows[rows["experiment"] == self.experiment.name]
        return Results(read_summary(path), own[own["method"].isin(self.experiment.table_methods)])

    def task_columns(self, task: str) -> dict[str, str]:
        """What stands before the numbers in a task's row, by heading."""
        return {"Task": task}

    def task_label(self, task: str) -> str:
        return task if task == ALL_TASKS else ", ".join(self.task_columns(task).values())

    def short_label(self, task: str) -> str:
        return self.task_label(task)

    def table(self, results: Results) -> Table:
        return self.accuracy_table(results.summary, self.experiment.name)

    def more_tables(self, results: Results) -> list[Table]:
        return []

    def figures(self) -> list[Figure]:
        return []

    def claims(self, results: Results) -> Iterator[Claim]:
        return iter(())

    def findings(self, results: Results) -> list[str]:
        """What is said before its table. A piece that an earlier section had is left out."""
        return [*self.explain(self.experiment.table_methods), self.averages(results)]

    def discussion(self, results: Results) -> list[str]:
        """Paragraphs on what may explain a difference from the poster, and what does not."""
        return []

    def reasons(self, results: Results) -> list[str]:
        """The gist of that, for the first page."""
        return []

    def headline(self, results: Results) -> str:
        """What it shows of where a lead over Weighted comes from, for the abstract."""
        return ""

    def guide(self, summary: pd.DataFrame) -> dict[str, pd.Series]:
        """Each method's accuracy on each kind of confidence."""
        return {}

    def figure(
        self, kind: str, caption: str, draw: Callable[[Results], Drawing], task: str = ""
    ) -> Figure:
        return Figure(self._figure_name(kind, task), caption, self.note, draw)

    def trial_figure(
        self,
        kind: str,
        caption: str,
        draw: Callable[[FirstTrial], Drawing],
        task: str,
        methods: Sequence[str] = (),
    ) -> Figure:
        note = protocol.scale_note(self.experiment, one_trial=True)
        return Figure(self._figure_name(kind, task), caption, note, None, draw, task, methods)

    def _figure_name(self, kind: str, task: str) -> str:
        return "_".join(filter(None, [kind, self.experiment.name, task]))

    def versus(self, *means: float) -> str:
        return " vs ".join(number(mean, self.decimals) for mean in means)

    def text(self, name: str, topic: str = "texts", **values: object) -> str:
        """A paragraph of an `about.yaml`, if there is one, with the experiment's settings."""
        return str(about(topic).get(name, "").format(**self.experiment.resolved.raw() | values))

    def explain(self, methods: list[str]) -> list[str]:
        return [self.text(name, "methods") for name in methods]

    def caption(self, *texts: str, title: str = "") -> str:
        return sentences(self.own_caption or f"{title or self.title}.", *texts, self.note)

    @property
    def unchanging_facts(self) -> dict[str, Sequence[str]]:
        """For the table of settings: what no config can change, with its provenance."""
        return dict(about("facts").get(self.experiment.name, {}))

    def averages(self, results: Results) -> str:
        return self.means_sentence(method_means(results.summary))

    def means_sentence(self, means: pd.Series) -> str:
        ranked = means.sort_values(ascending=False, kind="stable")
        each = listed([f"{self.label(m)} {number(mean)}" for m, mean in ranked.items()])
        return f"Mean accuracy over {counted(len(self.experiment.tasks), 'task')}: {each}."

    def accuracy_table(self, summary: pd.DataFrame, name: str, metrics: bool = False) -> Table:
        """With `metrics`, balanced accuracy and AUC follow, where the rows have them."""
        methods, tasks = list(summary["method"].unique()), self.experiment.tasks
        by_cell, digits = (
            summary.set_index(["task", "method"]),
            self.experiment.config.tables.digits,
        )
        starts = {task: cells(*self.task_columns(task).values()) for task in tasks}
        groups: dict[str, list[list[Cell]]] = {}
        for task, start in starts.items():
            row = [accuracy_cell(by_cell.loc[task, m], self.decimals) for m in methods]
            groups.setdefault(start[0].text if len(start) > 1 else "", []).append(start + row)
        for column, title in (("balanced_accuracy", "Balanced accuracy"), ("auc", "AUC")):
            if metrics and summary[column].notna().any():
                means = by_cell[column].map(
                    lambda x: "-" if pd.isna(x) else number(x, 2 if digits is None else digits)
                )
                rows = [starts[t] + cells(*(means[t, m] for m in methods)) for t in tasks]
                groups[title] = [cells(f"{title} (%), mean"), *rows]
        words = list(self.task_columns(tasks[0]))
        header = [*words, *map(self.label, methods)]
        caption = self.accuracy_caption(summary)
        return Table(name, caption, header, list(groups.values()), len(words), has_file=True)

    def accuracy_caption(self, summary: pd.DataFrame) -> str:
        trials = counted(self.experiment.trials, "trial")
        marked = "Red and bold" if self.emphasis == "red" else "Bold"
        if self.experiment.trials > 1:
            how = (
                f"Mean ± standard deviation of test accuracy (%) over {trials}. {marked}: the "
                f"best method, and any that a {self.test_name} cannot tell from it."
            )
        else:
            how = f"Test accuracy (%) in {trials}. {marked}: the highest, with no test."
        aside = [label(name) for name in summary["method"].unique() if name in NOT_COMPETING]
        failed = "A cell with a diverged or unfitted model has no mean and does not compete."
        return self.caption(
            how,
            self.balance_key,
            f"{listed(aside)} {'do' if aside[1:] else 'does'} not compete." if aside else "",
            failed if summary["failed"].any() else "",
            self.constant_key(summary),
        )

    @property
    def balance_key(self) -> str:
        if not any(task.balances_test for task in self.experiment.list_tasks()):
            return ""
        return "The test classes differ in size, so each counts for half: a constant scores 50."

    def constant_key(self, summary: pd.DataFrame) -> str:
        counts = summary["constant"]
        meaning = f"one answer for at least {CONSTANT_PERCENT}% of the test rows"
        if counts.isna().all():
            return ""
        unknown = [self.label(name) for name in summary["method"][counts.isna()].unique()]
        exception = f" (not recorded for {listed(unknown)})" if unknown else ""
        if not counts.any():
            return f"No model gave {meaning}{exception}."
        return f"In round brackets: how many models, if any, gave {meaning}{exception}."


class StudySection(ReportSection):
    """Its results are a `Study`'s own file, so it must supply its `table` and `findings`."""

    results_file = layout.STUDY
    experiment: Any

    @property
    def has_results(self) -> bool:
        return True

    def results(self, path: Path, rows: pd.DataFrame) -> Results:
        return Results(read_study(path), rows[:0])


def section_of(experiment: BaseExperiment) -> ReportSection:
    section: ReportSection = resolve_name(f"{FAMILIES}.{experiment.report}")(experiment)
    return section
