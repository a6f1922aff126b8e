"""The paper's first two tables: the Gaussians with exact confidences, and with noisy ones."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from pconflearn.experiments.datasets.gaussians import SETUPS
from pconflearn.experiments.families.gaussians.experiment import Noise
from pconflearn.experiments.report.blocks import Cell, Table
from pconflearn.experiments.report.canvas import Drawing, add_legend, colour, plot_by_setup
from pconflearn.experiments.report.claims import Claim, Range, contest
from pconflearn.experiments.report.labels import label, number
from pconflearn.experiments.report.replication import Replication
from pconflearn.experiments.report.section import Figure, FirstTrial, ReportSection, Results
from pconflearn.experiments.report.statistics import difference

_NEAR_POINTS = 2.0
_RIVALS = ("weighted", "regression", "ocsvm")


class SyntheticReport(ReportSection):
    def task_columns(self, task: str) -> dict[str, str]:
        return {"Setup": task}

    def summarise(self, rows: pd.DataFrame) -> pd.DataFrame:
        summary = super().summarise(rows)
        bayes = {task: round(SETUPS[task].bayes_accuracy(), 4) for task in self.experiment.tasks}
        return summary.assign(bayes=summary["task"].map(bayes))

    def table(self, results: Results) -> Table:
        table, bayes = super().table(results), results.summary.groupby("task")["bayes"].first()
        rows = [[*row, Cell(number(bayes[row[0].text], self.decimals))] for row in table.groups[0]]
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
                    lead = difference(*pair, self.statistics.test)
                    ours = self.versus(*(values.mean(skipna=False) for values in pair))
                    yield Claim(name, task, statement, lead, claimed, ours, ("pconf", rival))

    def findings(self, results: Results) -> list[str]:
        return [self.text("synthetic"), self.averages(results)]

    @property
    def unchanging_facts(self) -> dict[str, Sequence[str]]:
        text = (
            "negative mean {1.mean}; covariances {0.covariance} for positives and {1.covariance} "
            "for negatives"
        )
        setups = {
            f"setup {n}": (text.format(s.positive, s.negative), "C") for n, s in SETUPS.items()
        }
        return super().unchanging_facts | setups


def _draw(setup: str, trial: FirstTrial) -> Drawing:
    from pconflearn.experiments.report.trial_plots import plot_boundaries

    train = trial.train
    return plot_boundaries(
        setup, train.inputs, trial.negatives, train.confidence_logit, trial.scorers
    )


# The poster's own largest drop, 4.4, rounded up.
_GENTLE_POINTS = 5.0


class NoiseReport(Replication):
    task_noun = "row"
    experiment: Noise

    def task_columns(self, task: str) -> dict[str, str]:
        noisy = self.experiment.task(task)
        return {"Setup": noisy.setup, "Noise sd": f"{noisy.factors['level']:g}"}

    def task_label(self, task: str) -> str:
        return task.replace("_", " at ")

    def figures(self) -> list[Figure]:
        caption = (
            "Test accuracy against the noise: our mean and one standard deviation either way, and "
            "the poster's means as crosses."
        )
        return [self.figure("accuracy", caption, self._draw)]

    def claims(self, results: Results) -> Iterator[Claim]:
        yield from super().claims(results)
        poster = self.beside_poster(results)["mean"]
        gentle = Range(low=-_GENTLE_POINTS)
        statement = f"Pconf loses at most {_GENTLE_POINTS:g} from sd 0.01 to 0.2"
        for setup in self.experiment.resolved.setups:
            ends = [(f"{setup}_{level}", "pconf") for level in (0.2, 0.01)]
            if all(end in poster.index for end in ends):
                noisy, clean = (results.accuracies[task][method] for task, method in ends)
                change = difference(noisy, clean, self.statistics.test)
                ours = self.versus(noisy.mean(skipna=False), clean.mean(skipna=False))
                claim = Claim("degrades_gently", setup, statement, change, gentle, ours, ("pconf",))
                drop = poster[ends[0]] - poster[ends[1]]
                yield replace(claim, poster=self.versus(*poster[ends]), poster_estimate=drop)

    def findings(self, results: Results) -> list[str]:
        return [self.text("noise"), self.against_poster(results)]

    def _draw(self, results: Results) -> Drawing:
        labels = {name: label(name) for name in self.experiment.table_methods}
        figure = plot_by_setup(self._placed(results.summary), "Noise sd", labels)
        poster = self._placed(self.beside_poster(results).reset_index())
        for axes, setup in zip(figure.axes, sorted(self.experiment.resolved.setups), strict=True):
            for method, own in poster[poster["setup"] == setup].groupby("method"):
                name = f"{label(method)}, poster"
                axes.plot(own["x"], own["mean"], "x", color=colour(method), label=name)
        add_legend(figure)
        return figure

    def _placed(self, cells: pd.DataFrame) -> pd.DataFrame:
        tasks = [self.experiment.task(name) for name in cells["task"]]
        return cells.assign(x=[t.factors["level"] for t in tasks], setup=[t.setup for t in tasks])
