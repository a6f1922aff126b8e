"""The table of an unfinished experiment, as text."""

import pandas as pd

from pconflearn.experiments.experiment import Experiment
from pconflearn.experiments.report.section import section_of
from pconflearn.experiments.report.tables import accuracy_cell, sentences

KEY = "Accuracy (%) as mean ± sd, then the trials so far. * marks the best and its equals."


def table_so_far(experiment: Experiment, rows: pd.DataFrame) -> str:
    section = section_of(experiment)
    texts = pd.DataFrame("(n=0)", index=experiment.tasks, columns=experiment.methods)
    for _, cell in section.summarise(rows).assign(constant=0).iterrows():
        shown = accuracy_cell(cell, section.decimals)
        mark = "*" if shown.emphasis else ""
        texts.loc[cell["task"], cell["method"]] = f"{mark}{shown.text} (n={cell['n']})"
    title = f"{section.title}: {len(rows)} of {texts.size * experiment.trials} rows."
    table = texts.rename(columns=section.options.label).to_string()
    return f"{sentences(title, section.note)}\n{table}"
