"""The paper's first experiment: two Gaussians, with exact confidences."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from pconflearn.experiments.datasets.gaussians import SETUPS
from pconflearn.experiments.report.canvas import Drawing
from pconflearn.experiments.report.claims import Claim, Range, contest
from pconflearn.experiments.report.section import Figure, FirstTrial, Results, Section
from pconflearn.experiments.report.statistics import difference
from pconflearn.experiments.report.tables import Cell, Table

_NEAR_POINTS = 2.0
_RIVALS = ("weighted", "regression", "ocsvm")


class Gaussians(Section):
    def task_columns(self, task: str) -> dict[str, str]:
        return {"Setup": task}

    def summarise(self, rows: pd.DataFrame) -> pd.DataFrame:
        summary = super().summarise(rows)
        bayes = {task: round(SETUPS[task].bayes_accuracy(), 4) for task in self.experiment.tasks}
        return summary.assign(bayes=summary["task"].map(bayes))

    def table(self, results: Results) -> Table:
        table, bayes = super().table(results), results.summary.groupby("task")["bayes"].first()
        rows = [[*row, Cell(f"{bayes[row[0].text]:.1f}")] for row in table.groups[0]]
        caption = f"{table.caption} Bayes is the best that any classifier can expect."
        return replace(table, caption=caption, header=[*table.header, "Bayes"], groups=[rows])

    def figures(self) -> list[Figure]:
        caption = (
            "Each setup's first trial. Left: the training points, and each method's boundary; only "
            "Supervised saw the negatives. Right: the positives' confidences."
        )
        methods = self.experiment.table_methods
        return [
            self.trial_figure("boundaries", caption, partial(_draw, task), task, methods)
            for task in self.experiment.tasks
        ]

    def claims(self, results: Results) -> Iterator[Claim]:
        near = f"Pconf is at most {_NEAR_POINTS:g} under Supervised"
        wordings = {"supervised": ("near_supervised", near, Range(low=-_NEAR_POINTS))}
        wordings |= {rival: contest(rival, "beats") for rival in _RIVALS}
        for rival, (name, statement, claimed) in wordings.items():
            for task, methods in results.accuracies.items():
                if {"pconf", rival} <= set(methods):
                    pair = methods["pconf"], methods[rival]
                    lead = difference(*pair, self.options.test)
                    ours = self.versus(*(values.mean(skipna=False) for values in pair))
                    yield Claim(name, task, statement, lead, claimed, ours, ("pconf", rival))

    def findings(self, results: Results) -> list[str]:
        setting = (
            "Each class is a Gaussian in the plane, the confidence is the exact posterior, and the "
            "model is linear. The positives' mean is the origin. The appendix lists the other "
            "parameters, which are the demo's. Our copy of the poster lacks this table, so its "
            "claims are in our words, and the limit under Supervised is ours."
        )
        return [setting, self.averages(results)]


def _draw(setup: str, trial: FirstTrial) -> Drawing:
    from pconflearn.experiments.report.trial_plots import plot_boundaries

    assert trial.negatives is not None
    train = trial.train
    return plot_boundaries(
        setup, train.inputs, trial.negatives, train.confidence_logit, trial.scorers
    )


SECTION = Gaussians
