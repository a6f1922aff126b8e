"""Which method did best on each kind of confidence that a run has tried."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from pconflearn.experiments import protocol
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.planning.gaussian_designs import SWEEPS, sweep_of
from pconflearn.experiments.report.comparison import ALL_TASKS
from pconflearn.experiments.report.labels import SWEEP_LABELS, label
from pconflearn.experiments.report.our_tables import highest, method_means
from pconflearn.experiments.report.tables import Cell, Table

# Methods this near the best are named with it.
_NEAR_POINTS = 0.5


def guide_table(
    experiments: Sequence[Experiment],
    results: Mapping[str, pd.DataFrame],
    comparisons: Mapping[str, pd.DataFrame],
) -> Table | None:
    groups = []
    for experiment in experiments:
        suffix = " (reduced run)" if protocol.is_reduced(experiment) else ""
        kinds = _kinds(experiment, results.get(experiment.name), comparisons.get(experiment.name))
        if rows := [_row(kind + suffix, means) for kind, means in kinds if highest(means)]:
            groups.append(rows)
    caption = (
        "Which method suits which confidence: the one with the highest mean accuracy (%) over the "
        f"tasks, then any within {_NEAR_POINTS:g} points of it. A sweep is shown at both ends."
    )
    header = ["Confidence", "Best methods", "Best", "Plain Pconf"]
    return Table("guide", caption, header, groups, word_columns=2) if groups else None


def _kinds(
    experiment: Experiment, summary: pd.DataFrame | None, comparison: pd.DataFrame | None
) -> Iterator[tuple[str, pd.Series]]:
    title = label(experiment.name)
    if experiment.kind == "images" and comparison is not None:
        overall = comparison[comparison["task"] == ALL_TASKS]
        means = method_means(overall)
        means[overall["baseline"].iloc[0]] = overall["baseline_mean"].iloc[0]
        if summary is not None:
            means = method_means(summary).combine_first(means)
        yield f"From a classifier, {title}", means
    elif experiment.kind == "votes" and summary is not None:
        yield f"Human votes, {title}", method_means(summary)
    elif experiment.kind == "sweeps" and summary is not None:
        swept = summary["task"].map(sweep_of)
        for sweep in SWEEPS:
            values = sorted(experiment.section[sweep])
            for value in dict.fromkeys(values[:1] + values[-1:]):
                cells = summary[[pair == (sweep, value) for pair in swept]]
                yield f"{SWEEP_LABELS[sweep]} {value:g}", method_means(cells)


def _row(kind: str, means: pd.Series) -> list[Cell]:
    best = means[highest(means)]
    names: list[str] = []
    while (name := highest(means.drop(names))) and means[name] >= best - _NEAR_POINTS:
        names.append(name)
    pconf = means.get("pconf")
    texts = [
        kind,
        ", ".join(map(label, names)),
        f"{best:.1f}",
        "" if pd.isna(pconf) else f"{pconf:.1f}",
    ]
    return [Cell(text) for text in texts]
