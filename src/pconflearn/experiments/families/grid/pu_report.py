"""How many unlabelled rows a confidence is worth."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pconflearn.core.wording import counted, listed
from pconflearn.experiments.families.grid.experiment import PuGrid
from pconflearn.experiments.report.blocks import Table, cells
from pconflearn.experiments.report.canvas import Drawing, add_legend, colour, panels
from pconflearn.experiments.report.labels import label, number, plus_minus
from pconflearn.experiments.report.section import Figure, ReportSection, Results
from pconflearn.experiments.report.statistics import is_constant

Condition = tuple[Any, ...]
# What a method must be given for each kind of condition to bear on it.
_BEARS_ON = {"prior": "prior", "skew": "confidence"}
_TITLES = {"prior": "Told a prior of {:g}", "skew": "Confidences to the power {:g}"}


def rows_to_match(rows: list[int], accuracies: list[float], goal: float) -> float:
    """Where the accuracy first reaches the goal, between sizes on a logarithmic scale.

    It is 0 if the fewest rows already do, and infinite if none do.
    """
    reached = np.flatnonzero(np.array(accuracies) >= goal)
    if not len(reached) or not reached[0]:
        return 0.0 if len(reached) else np.inf
    around = slice(reached[0] - 1, reached[0] + 1)
    return float(np.exp(np.interp(goal, accuracies[around], np.log(rows[around]))))


class PuReport(ReportSection):
    experiment: PuGrid

    def task_columns(self, task: str) -> dict[str, str]:
        chosen = self.experiment.task(task)
        condition, rows = _title(chosen.factors["condition"]), 2 * chosen.factors["size"]
        return {"Task": label(chosen.seeded_as), "Condition": condition, "Unlabelled": str(rows)}

    def table(self, results: Results) -> Table:
        groups = []
        for condition in self._conditions:
            curves = {m: self._curve(results, condition, m) for m in self._shown(condition)}
            rows = [
                cells(
                    self.label(m),
                    *(plus_minus(mean, sd, self.decimals) for mean, sd in curve.to_numpy()),
                )
                for m, curve in curves.items()
            ]
            groups.append([cells(_title(condition)), *rows])
        caption = self.caption(
            f"Test accuracy (%) by the number of unlabelled rows, as a mean over {self._tasks}, "
            f"± its standard deviation over {counted(self.experiment.trials, 'trial')}."
        )
        header = ["Unlabelled rows", *(f"{rows:,}" for rows in self._rows)]
        return Table(self.experiment.name, caption, header, groups, has_file=True)

    def figures(self) -> list[Figure]:
        caption = (
            f"{self.title}: mean test accuracy over {self._tasks}, and one standard deviation over "
            "the trials either way. A dashed line is a method that the condition does not touch."
        )
        return [self.figure("worth", caption, self._draw)]

    def findings(self, results: Results) -> list[str]:
        facts, methods = self.experiment.facts, self.experiment.methods
        rated = facts.get("train_size") or facts["split"]["train"] + facts["split"]["validation"]
        rivals = [m for m in methods if self._needs(m) & {"confidence", "prior"} == {"prior"}]
        said = [self.text("pu"), *self.explain(methods)]
        for condition in (c for c in self._conditions if "pconf" in self._shown(c)):
            goal = self._curve(results, condition, "pconf")["mean"].iloc[0]
            each = [self._worth(results, m, goal, rated) for m in rivals]
            kind = _title(condition).lower() if condition else "exact confidences"
            if each and pd.notna(goal):
                said.append(
                    f"With {rated:,} {kind}, Pconf has {number(goal)}"
                    f"{self._collapses(results, condition)}. Told the true prior, {listed(each)}."
                )
        return said

    def _collapses(self, results: Results, condition: Condition) -> str:
        rows = results.rows[results.rows["task"].isin(self._tasks_at(self._rows[0], condition))]
        constant = is_constant(rows[rows["method"] == "pconf"])
        if not (count := int(constant.sum())):
            return ""
        return f", and {count} of its {len(constant)} models gave nearly every row one answer"

    def _worth(self, results: Results, method: str, goal: float, confidences: int) -> str:
        accuracies = self._curve(results, (), method)["mean"].tolist()
        rows, name = rows_to_match(self._rows, accuracies, goal), self.label(method)
        if rows == np.inf:
            return f"{name} does not reach that with {self._rows[-1]:,} unlabelled rows"
        if not rows:
            return f"{name} has reached that with {self._rows[0]:,} unlabelled rows"
        return (
            f"{name} reaches that with about {float(f'{rows:.2g}'):,.0f} unlabelled rows "
            f"({rows / confidences:.2g} for each confidence)"
        )

    @cached_property
    def _conditions(self) -> list[Condition]:
        return list(dict.fromkeys(point.factors["condition"] for point in self.experiment.points))

    @cached_property
    def _rows(self) -> list[int]:
        return sorted({2 * point.factors["size"] for point in self.experiment.points})

    @property
    def _tasks(self) -> str:
        return listed(list(map(label, self.experiment.unchanged.tasks)))

    def _needs(self, method: str) -> frozenset[str]:
        return self.experiment.method(method).needs

    def _shown(self, condition: Condition) -> list[str]:
        methods = self.experiment.methods
        return [m for m in methods if not condition or _BEARS_ON[condition[0]] in self._needs(m)]

    def _tasks_at(self, rows: int, condition: Condition) -> list[str]:
        factors = {"size": rows // 2, "condition": condition}
        return [t for t in self.experiment.tasks if self.experiment.task(t).factors == factors]

    def _curve(self, results: Results, condition: Condition, method: str) -> pd.DataFrame:
        """For each size: the `mean` and the `std` over the trials of the mean over the tasks."""
        points = []
        for rows in self._rows:
            trials = results.by_trial(self._tasks_at(rows, condition), method)
            points.append({"mean": trials.mean(skipna=False), "std": trials.std()})
        return pd.DataFrame(points)

    def _draw(self, results: Results) -> Drawing:
        figure, row = panels(2.4, len(self._conditions), sharey=True)
        for axes, condition in zip(row, self._conditions, strict=True):
            for method in self.experiment.methods:
                mean, sd = self._curve(results, condition, method).to_numpy().T
                shade = colour(method, self.experiment.methods)
                if method not in self._shown(condition):
                    axes.plot(self._rows, mean, "--", color=shade, linewidth=0.8)
                    continue
                axes.plot(self._rows, mean, "o-", color=shade, ms=3, lw=1, label=self.label(method))
                axes.fill_between(self._rows, mean - sd, mean + sd, color=shade, alpha=0.15, lw=0)
            axes.set(title=_title(condition), xlabel="Unlabelled rows", xscale="log")
            axes.title.set_fontsize(7.5)
            axes.set_xticks(self._rows, map(str, self._rows), fontsize=7)
            axes.minorticks_off()
        row[0].set_ylabel("Test accuracy (%)")
        add_legend(figure)
        return figure


def _title(condition: Condition) -> str:
    return (
        _TITLES[condition[0]].format(condition[1]) if condition else "True prior, exact confidences"
    )
