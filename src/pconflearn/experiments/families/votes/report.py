"""Confidences from people's votes."""

import numpy as np
import pandas as pd

from pconflearn.experiments.families.votes.experiment import Votes
from pconflearn.experiments.report.blocks import Cell, Table, constant_mark, sentences
from pconflearn.experiments.report.canvas import Drawing, name_rows, panels
from pconflearn.experiments.report.labels import label, number, signed
from pconflearn.experiments.report.section import Figure, ReportSection, Results
from pconflearn.experiments.report.statistics import highest, method_means


class VotesReport(ReportSection):
    experiment: Votes

    def task_columns(self, task: str) -> dict[str, str]:
        pair = self.experiment.task(task)
        return {"P / N": f"{label(pair.positive)} / {label(pair.negative)}"}

    def table(self, results: Results) -> Table:
        """The first positive class pair by pair, and the others by their means."""
        summary = results.summary
        positives = summary["task"].map(lambda task: self.experiment.task(task).positive)
        (first, pairs), *others = summary.groupby(positives, sort=False)
        groups = [
            [_row(self.task_label(task), own) for task, own in pairs.groupby("task", sort=False)],
            [_row(f"{label(first)}, mean", pairs)],
        ]
        if others:
            rest = summary[positives != first]
            groups += [
                [_row(f"{label(name)}, mean", own) for name, own in others],
                [_row(f"those {rest['task'].nunique()} pairs, mean", rest)],
            ]
        header = ["P / N", *map(self.label, self.experiment.methods)]
        caption = self.accuracy_caption(summary)
        return Table(self.experiment.name, caption, header, groups, has_file=True)

    def figures(self) -> list[Figure]:
        caption = f"{self.title}: the test accuracy (%) of each pair."
        # With one positive class, the table has every pair.
        several = len(self.experiment.resolved.positives) > 1
        return [self.figure("pairs", caption, self._draw)] if several else []

    def findings(self, results: Results) -> list[str]:
        backbone = self.experiment.backbone
        inputs = [backbone.explanation] if backbone else []
        return [self.text("votes"), *inputs, *super().findings(results)]

    def averages(self, results: Results) -> str:
        means = method_means(results.summary)
        added = ""
        if {"density_trend", "density"} <= set(means.index):
            gain = signed(means["density_trend"] - means["density"])
            added = f"The confidences add {gain} points to Density."
        return sentences(self.means_sentence(means), added, self.note)

    def guide(self, summary: pd.DataFrame) -> dict[str, pd.Series]:
        return {f"Human votes, {self.title}": method_means(summary)}

    def _draw(self, results: Results) -> Drawing:
        """Plain Pconf beside the share correction; without those, the first methods."""
        methods = [m for m in self.experiment.methods if m in ("pconf", "pconf_share")]
        methods = methods or self.experiment.methods[:2]
        positives, negatives = (
            self.experiment.resolved.positives,
            self.experiment.resolved.negatives,
        )
        figure, row = panels(1.1 + 0.16 * len(positives), len(methods), sharey=True)
        for axes, method in zip(row, methods, strict=True):
            grid = np.full((len(positives), len(negatives)), np.nan)
            for cell in results.summary[results.summary["method"] == method].itertuples():
                pair = self.experiment.task(cell.task)
                y, x = positives.index(pair.positive), negatives.index(pair.negative)
                grid[y, x] = cell.mean
                text, shade = f"{cell.mean:.0f}".replace("nan", "-"), "w" if cell.mean > 80 else "k"
                axes.text(x, y, text, color=shade, ha="center", va="center", fontsize=6.5)
            axes.imshow(grid, cmap="Blues", vmin=50, vmax=100, aspect="auto")
            axes.set_xticks(range(len(negatives)), map(label, negatives), rotation=45, ha="right")
            axes.set(title=self.label(method), xlabel="Negative class")
        name_rows(row[0], [label(name) for name in positives])
        row[0].set_ylabel("Positive class")
        return figure


def _row(name: str, own: pd.DataFrame) -> list[Cell]:
    means, constant = method_means(own), own.groupby("method")["constant"].sum()
    return [
        Cell(name),
        *(
            Cell(number(x) + constant_mark(constant[m]), m == highest(means))
            for m, x in means.items()
        ),
    ]
