"""The paper's second experiment: the Gaussians, with noise in the confidences."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from pconflearn.experiments.families.gaussians import experiment as gaussians
from pconflearn.experiments.report.canvas import Drawing, add_legend, colour, plot_by_setup
from pconflearn.experiments.report.claims import Claim, Range
from pconflearn.experiments.report.labels import label
from pconflearn.experiments.report.replication import Replication
from pconflearn.experiments.report.section import Figure, Results
from pconflearn.experiments.report.statistics import difference

# The poster's own largest drop, 4.4, rounded up.
_GENTLE_POINTS = 5.0


class Noise(Replication):
    task_noun = "row"
    experiment: gaussians.Noise

    def task_columns(self, task: str) -> dict[str, str]:
        noisy = self.experiment.task(task)
        return {"Setup": noisy.setup, "Noise sd": f"{noisy.value:g}"}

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
            ends = [(gaussians.SetupTask(setup, level).name, "pconf") for level in (0.2, 0.01)]
            if all(end in poster.index for end in ends):
                noisy, clean = (results.accuracies[task][method] for task, method in ends)
                change = difference(noisy, clean, self.options.test)
                ours = self.versus(noisy.mean(skipna=False), clean.mean(skipna=False))
                claim = Claim("degrades_gently", setup, statement, change, gentle, ours, ("pconf",))
                drop = poster[ends[0]] - poster[ends[1]]
                yield replace(claim, poster=self.versus(*poster[ends]), poster_estimate=drop)

    def findings(self, results: Results) -> list[str]:
        setting = (
            "Gaussian noise is added to the exact confidences. Our copy of the poster lacks the "
            "rows B and D at 0.1. The limit on what the noise may cost is ours: the poster's "
            "largest loss, rounded up."
        )
        return [setting, self.against_poster(results)]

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
        return cells.assign(x=[t.value for t in tasks], setup=[t.setup for t in tasks])


SECTION = Noise
