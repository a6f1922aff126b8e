"""The Gaussians, changing one thing at a time."""

from functools import partial

import pandas as pd

from pconflearn.experiments.families.grid import sweeps
from pconflearn.experiments.report.canvas import Drawing, add_legend, plot_by_setup
from pconflearn.experiments.report.section import Figure, Results, Section
from pconflearn.experiments.report.statistics import method_means

_LABELS = {
    "size": "Number of positives",
    "floor": "Confidence floor",
    "noise": "Noise sd",
    "skew": "Power of the confidence",
    "rounding": "Points of the scale",
    "stated_share": "Stated share",
}


class Sweeps(Section):
    experiment: sweeps.Sweeps

    def task_columns(self, task: str) -> dict[str, str]:
        swept = self.experiment.task(task)
        return {"Sweep": _LABELS[swept.sweep], "Value": f"{swept.value:g}", "Setup": swept.setup}

    def figures(self) -> list[Figure]:
        caption = "Each sweep's mean test accuracy, and one standard deviation either way."
        names = dict.fromkeys(task.sweep for task in self.experiment.list_tasks())
        return [self.figure("sweep", caption, partial(self._draw, name), name) for name in names]

    def findings(self, results: Results) -> list[str]:
        setting = (
            "Each sweep changes one thing about {train_size} positives with exact confidences, "
            "floored at {confidence_floor:g}. The model is the estimator's linear one, and the "
            "true share is 0.5. The floor is swept under noise of sd {noise_under_floor:g}, and "
            "the stated share on confidences raised to the power {skew_under_share:g}. A power is "
            "just the skew that the share correction can undo, which flatters it."
        ).format(**self.experiment.resolved.layer())
        return [setting, *self.explain(self.experiment.table_methods)]

    def guide(self, summary: pd.DataFrame) -> dict[str, pd.Series]:
        return {
            f"{_LABELS[sweep]} {end:g}": method_means(own[own["x"] == end])
            for sweep, own in self._placed(summary).groupby("sweep", sort=False)
            for end in (own["x"].min(), own["x"].max())
        }

    def _draw(self, sweep: str, results: Results) -> Drawing:
        points = self._placed(results.summary).query("sweep == @sweep")
        labels = {name: self.options.label(name) for name in self.experiment.table_methods}
        figure, ticks = plot_by_setup(points, _LABELS[sweep], labels), sorted(points["x"].unique())
        for axes in figure.axes:
            axes.set_xscale("log" if sweep in ("size", "floor", "skew") else "linear")
            axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
            axes.minorticks_off()
        add_legend(figure)
        return figure

    def _placed(self, cells: pd.DataFrame) -> pd.DataFrame:
        tasks = [self.experiment.task(name) for name in cells["task"]]
        return cells.assign(
            sweep=[task.sweep for task in tasks],
            x=[task.value for task in tasks],
            setup=[task.setup for task in tasks],
        )


SECTION = Sweeps
