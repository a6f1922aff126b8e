"""A run's settings, each with where it comes from."""

from collections.abc import Sequence

from pconflearn.experiments import protocol
from pconflearn.experiments.experiment import BaseExperiment
from pconflearn.experiments.report.blocks import Cell, Table, cells
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.section import section_of

_CHANGED = "changed"
_CHARACTERS_A_LINE, _LINES_A_TABLE = 110, 32


def settings_tables(experiments: Sequence[BaseExperiment]) -> list[Table]:
    """Several, so that none breaks over a page."""
    first = section_of(experiments[0])
    shared = [
        ("red entries", "the best method, and those that a 5% t-test ties with it", "P"),
        ("test in this run", first.test_name, "A"),
        ("standard deviation", "with n-1 in the denominator", "A"),
        ("root seed", str(first.experiment.config.seed), "A"),
    ]
    groups = [_group("All experiments", shared)]
    for experiment in experiments:
        facts = [_setting_row(*pair) for pair in protocol.settings_used(experiment)]
        facts += [(name, a, b) for name, (a, b) in section_of(experiment).unchanging_facts.items()]
        groups.append(_group(label(experiment.name), facts))
    key = "; ".join(f"{mark}: {meaning}" for mark, meaning in protocol.PROVENANCE.items())
    caption = f"This run's settings and where each comes from. {key}."
    parts: list[list[list[list[Cell]]]] = [[]]
    for group in groups:
        if parts[-1] and sum(map(_lines, [*parts[-1], group])) > _LINES_A_TABLE:
            parts.append([])
        parts[-1].append(group)
    captions = [caption, *["This run's settings, continued."] * (len(parts) - 1)]
    return [
        Table(f"settings-{number}", text, ["From", "Settings"], part, word_columns=2, wraps=True)
        for number, (text, part) in enumerate(zip(captions, parts, strict=True), start=1)
    ]


def _lines(group: list[list[Cell]]) -> int:
    return sum(1 + len(row[-1].text) // _CHARACTERS_A_LINE for row in group)


def _setting_row(setting: protocol.Setting, used: object) -> tuple[str, str, str]:
    value = protocol.show(used)
    if protocol.differs(setting, used):
        value += f" (protocol: {protocol.show(setting.value)}, {setting.provenance})"
        return setting.label, value, _CHANGED
    return setting.label, value, setting.provenance


def _group(title: str, facts: list[tuple[str, str, str]]) -> list[list[Cell]]:
    """One row for each provenance."""
    rows = [cells(title)]
    for mark in (_CHANGED, *protocol.PROVENANCE):
        texts = [
            f"{name[0].upper()}{name[1:]}: {value}." for name, value, own in facts if own == mark
        ]
        rows += [[Cell(mark, mark == _CHANGED), Cell(" ".join(texts))]] * bool(texts)
    return rows
