"""The comparison with the baseline, as tables."""

from dataclasses import replace

import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments import protocol
from pconflearn.experiments.experiment import PAPER_METHODS
from pconflearn.experiments.methods.registry import AUXILIARY
from pconflearn.experiments.report.blocks import Cell, Table, cells, sentences
from pconflearn.experiments.report.claims import ALL_TASKS, interval_or_too_few, too_few_key
from pconflearn.experiments.report.comparison import with_reference
from pconflearn.experiments.report.labels import label, number, p_text, plus_minus
from pconflearn.experiments.report.section import ReportSection


def all_methods(section: ReportSection, rows: pd.DataFrame) -> pd.DataFrame:
    """The summary of every method that ran, and of the baselines that have all the same trials."""
    experiment = section.experiment
    named = experiment.config.tables.baselines
    baselines = [section.statistics.baseline, *(PAPER_METHODS if named is None else named)]
    rows = with_reference(rows, experiment, list(dict.fromkeys(baselines)))
    sizes = rows.groupby("method")["trial"].transform("size")
    return section.summarise(rows[sizes == experiment.trials * len(experiment.tasks)])


def all_methods_table(section: ReportSection, summary: pd.DataFrame) -> Table:
    table = section.accuracy_table(summary, f"{section.experiment.name}-all", metrics=True)
    names = [
        section.label(m) for m in summary["method"].unique() if m not in section.experiment.methods
    ]
    source = f"{listed(names)} {'are' if names[1:] else 'is'} from the reference results."
    return replace(table, caption=f"{table.caption} {source}") if names else table


def comparison_table(section: ReportSection, comparison: pd.DataFrame) -> Table:
    """A group of rows for each method. The auxiliary classifier is a column beside the others."""
    methods = section.experiment.compared_methods
    beside = comparison[comparison["method"] == AUXILIARY].set_index("task")["mean"]
    if methods == [AUXILIARY]:
        beside = beside.iloc[:0]
    groups = []
    for method in (name for name in methods if name != AUXILIARY or beside.empty):
        rows = [cells(section.label(method))]
        for _, cell in comparison[comparison["method"] == method].iterrows():
            row = _row(section, cell)
            rows.append(
                row + (cells(number(beside[cell["task"]], section.decimals)) if len(beside) else [])
            )
        groups.append(rows)
    baseline = section.label(section.statistics.baseline)
    header = ["Task", "Accuracy", baseline, "Difference", "Corrected p", "W / T / L"]
    header += [label(AUXILIARY)] * bool(len(beside))
    name, caption = f"{section.experiment.name}-comparison", _caption(section, comparison, baseline)
    return Table(name, caption, header, groups, has_file=True)


def _row(section: ReportSection, cell: pd.Series) -> list[Cell]:
    accuracy = plus_minus(cell["mean"], cell["sd"], section.decimals)
    start = cells(section.short_label(cell["task"]), accuracy)
    if not cell["pairs"]:
        return start + cells("no match", "", "", "")
    start += cells(number(cell["baseline_mean"], section.decimals))
    if cell["failed"]:
        return start + cells(f"{cell['failed']} failed", "", "")
    lead = interval_or_too_few(*cell[["difference", "low", "high", "trials_to_decide"]])
    p = min(cell["p_value"] * section.statistics.alpha / (1 - cell["level"]), 1)
    return [
        *start,
        Cell(lead, cell["outcome"] == "beats"),
        Cell(p_text(p)),
        Cell(f"{cell['wins']} / {cell['ties']} / {cell['losses']}"),
    ]


def _caption(section: ReportSection, comparison: pd.DataFrame, baseline: str) -> str:
    alpha, source = section.statistics.alpha, comparison["baseline_source"].iloc[0]
    texts = [
        section.own_caption or f"{section.title}, with methods that are not the paper's.",
        f"Test accuracy (%) over {counted(section.experiment.trials, 'trial')}, against {baseline} "
        f"on the same trials, from {'the reference results' if source == 'reference' else source}.",
        f"By Bonferroni's correction, the differences' intervals hold all at once at "
        f"{100 * (1 - alpha):g}%. A difference is {section.emphasis} where "
        "its interval shows a gain.",
        f"W / T / L counts trials won, tied and lost; for {ALL_TASKS}, tasks, by that test.",
    ]
    texts.append(too_few_key(comparison))
    ranked = comparison[comparison["method"] != AUXILIARY].dropna(subset="p_signed_rank")
    if len(ranked):
        each = [
            f"{p_text(c.p_signed_rank)} for {section.label(c.method)}" for c in ranked.itertuples()
        ]
        texts.append(f"A signed-rank test over the tasks has a p-value of {listed(each)}.")
    if AUXILIARY in section.experiment.compared_methods:
        texts.append("Auxiliary made the confidences, and has seen negatives.")
    if (comparison["pairs"] < comparison["n"]).any():
        texts.append(
            f"The reference has as few as {comparison['pairs'].min()} of these trials with the "
            f"same settings: to pair them all, add {section.statistics.baseline} to methods."
        )
    return sentences(*texts, *_own_schedules(section), section.note)


def _own_schedules(section: ReportSection) -> list[str]:
    """A method of ours may train for less than the baseline, which the protocol's note omits."""
    settings = section.experiment.resolved.raw()
    methods: dict[str, list[str]] = {}
    for name in section.experiment.compared_methods:
        is_ours = name != AUXILIARY and name not in section.experiment.config.own_methods
        if is_ours and "epochs" in (own := settings.get(name) or {}):
            methods.setdefault(protocol.show(own), []).append(section.label(name))
    return [f"{listed(names)}: {schedule}." for schedule, names in methods.items()]
