"""Tables as plain text and emphasis, for any renderer."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from pconflearn.experiments.planning.experiment import NOT_COMPETING, Experiment
from pconflearn.experiments.planning.gaussian_designs import level_of, setup_of, sweep_of
from pconflearn.experiments.protocol import scale_note
from pconflearn.experiments.report.labels import SWEEP_LABELS, decimals_for, label, plus_minus
from pconflearn.wording import counted, listed


@dataclass(frozen=True)
class Cell:
    text: str
    emphasis: bool = False


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    header: list[str]
    # Groups of rows, with a rule between them.
    groups: list[list[list[Cell]]] = field(default_factory=list)
    # How many columns, from the left, hold words rather than numbers.
    word_columns: int = 1


def read_summary(path: Path) -> pd.DataFrame:
    names = {"task": "str", "method": "str"}
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def accuracy_table(experiment: Experiment, summary: pd.DataFrame) -> Table:
    """A row for each task and a column for each method, as on the poster."""
    cells, methods = summary.set_index(["task", "method"]), experiment.table_methods
    groups: dict[str, list[list[Cell]]] = {}
    for task in experiment.tasks:
        row = [Cell(text) for text in _task_columns(experiment, task).values()]
        row += [accuracy_cell(cells.loc[task, m], experiment.name) for m in methods]
        if "bayes" in cells:
            row.append(Cell(f"{cells.loc[task, 'bayes'].iloc[0]:.1f}"))
        groups.setdefault(row[0].text if experiment.name in ("noise", "sweeps") else "", []).append(
            row
        )
    task_header = list(_task_columns(experiment, experiment.tasks[0]))
    header = [*task_header, *map(label, methods), *["Bayes"] * ("bayes" in cells)]
    caption = accuracy_caption(experiment, summary)
    return Table(experiment.name, caption, header, list(groups.values()), len(task_header))


def accuracy_cell(cell: pd.Series, experiment: str) -> Cell:
    if cell["failed"]:
        return Cell(f"{cell['failed']} of {cell['n']} failed")
    return Cell(plus_minus(cell["mean"], cell["sd"], decimals_for(experiment)), bool(cell["best"]))


def describe_test(experiment: Experiment) -> str:
    statistics = experiment.config["statistics"]
    test = {"paired": "paired", "welch": "Welch"}[statistics["test"]]
    return f"two-sided {test} t-test at the {100 * statistics['alpha']:g}% level"


def _task_columns(experiment: Experiment, task: str) -> dict[str, str]:
    if experiment.kind == "images":
        return {"P / N": f"{label(experiment.section['positive'])} / {label(task)}"}
    setup = {"Setup": setup_of(task)}
    if experiment.name == "sweeps":
        sweep, value = sweep_of(task)
        return {"Sweep": SWEEP_LABELS[sweep], "Value": f"{value:g}"} | setup
    return setup | ({"Noise sd": f"{level_of(task):g}"} if experiment.name == "noise" else {})


def accuracy_caption(experiment: Experiment, summary: pd.DataFrame) -> str:
    is_added = experiment.is_ours or experiment.name == "digits"
    title = label(experiment.name) + (" (not in the paper)" if is_added else "")
    trials = counted(experiment.trials, "trial")
    if experiment.trials > 1:
        sentences = [
            f"{title}: mean ± standard deviation of test accuracy (%) over {trials}.",
            f"Red and bold: the best method, and any that a {describe_test(experiment)} "
            "cannot tell from it.",
        ]
    else:
        sentences = [
            f"{title}: test accuracy (%) in {trials}.",
            "Red and bold: the highest; a t-test needs at least two trials.",
        ]
    if aside := [label(method) for method in experiment.table_methods if method in NOT_COMPETING]:
        sentences.append(f"{listed(aside)} {'do' if len(aside) > 1 else 'does'} not compete.")
    if "bayes" in summary:
        sentences.append("Bayes is the best that any classifier can expect.")
    if summary["failed"].any():
        sentences.append(
            "A cell with a diverged or unfitted model has no mean and does not compete."
        )
    return " ".join(filter(None, [*sentences, scale_note(experiment)]))
