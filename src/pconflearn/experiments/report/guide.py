"""Which method did best on each kind of confidence that a run has tried."""

from collections.abc import Iterable

import pandas as pd

from pconflearn.experiments.report.blocks import Cell, Table, cells
from pconflearn.experiments.report.labels import number
from pconflearn.experiments.report.section import ReportSection
from pconflearn.experiments.report.statistics import highest

# Methods this near the best are named with it.
_NEAR_POINTS = 0.5


def guide_table(kinds: Iterable[tuple[ReportSection, dict[str, pd.Series]]]) -> Table | None:
    groups = [
        [_row(section, kind, means) for kind, means in own.items() if highest(means)]
        for section, own in kinds
    ]
    caption = (
        "Which method suits which confidence: the one with the highest mean accuracy (%) over the "
        f"tasks, then any within {_NEAR_POINTS:g} points of it. A sweep is shown at both ends."
    )
    header, groups = ["Confidence", "Best methods", "Best", "Plain Pconf"], [*filter(None, groups)]
    return Table("guide", caption, header, groups, word_columns=2) if groups[1:] else None


def _row(section: ReportSection, kind: str, means: pd.Series) -> list[Cell]:
    best = means[highest(means)]
    names: list[str] = []
    while (name := highest(means.drop(names))) and means[name] >= best - _NEAR_POINTS:
        names.append(name)
    pconf = means.get("pconf")
    return cells(
        section.with_scale(kind),
        ", ".join(map(section.label, names)),
        number(best),
        "" if pd.isna(pconf) else number(pconf),
    )
