"""A run's settings, each with where it comes from."""

from pconflearn.experiments import protocol
from pconflearn.experiments.planning.experiment import Experiment
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.tables import Cell, Table, describe_test


def settings_table(experiments: list[Experiment]) -> Table:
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
        provenance = "P" if experiment.name in protocol.SETTINGS else "A"
        if protocol.has_trials(experiment):
            trials = protocol.Setting("", "trials", protocol.TRIALS, provenance)
            rows.append(_setting_row(trials, experiment.trials))
        used = [(setting, setting.used(experiment)) for setting in protocol.settings_of(experiment)]
        rows += [_setting_row(setting, value) for setting, value in used if value != []]
        rows += _text_rows(*protocol.FACTS.get(experiment.name, []), *_our_methods(experiment))
        groups.append(rows)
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


def _our_methods(experiment: Experiment) -> list[tuple[str, str, str]]:
    own = dict(experiment.config["own_methods"])
    own |= {
        name: experiment.section.get(name) for name in ("logit_regression", "logit_extrapolation")
    }
    shown = {
        name: {k: v for k, v in (own.get(name) or {}).items() if k != "file"}
        for name in experiment.methods
    }
    return [(label(name), protocol.show(values), "A") for name, values in shown.items() if values]
