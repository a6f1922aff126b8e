"""Any experiment at each value of one setting."""

import numpy as np

from pconflearn.core.wording import counted
from pconflearn.experiments.families.grid.own_sweeps import OwnSweep
from pconflearn.experiments.protocol import show
from pconflearn.experiments.report.canvas import Drawing, add_legend, colour, panels
from pconflearn.experiments.report.section import Figure, Results, Section, section_of

# From this ratio of the largest value to the smallest, the axis is logarithmic.
_WIDE_RANGE = 10


class Sweep(Section):
    experiment: OwnSweep

    def __init__(self, experiment: OwnSweep) -> None:
        super().__init__(experiment)
        self._base = section_of(experiment.base)
        self._setting = experiment.given.setting
        self.title = f"{self._base.title}, by {self._setting}"

    def task_columns(self, task: str) -> dict[str, str]:
        swept = self.experiment.task(task)
        value = show(self.experiment.values[swept.value_name])
        return {self._setting: value, **self._base.task_columns(swept.within.name)}

    def findings(self, results: Results) -> list[str]:
        return [
            f"Only {self._setting} changes, and each trial keeps its seeds. A value that is picked "
            "from these test results would flatter its method."
        ]

    def figures(self) -> list[Figure]:
        tasks = counted(len(self.experiment.base.tasks), "task")
        caption = (
            f"{self.title}: mean test accuracy over {tasks}, and one standard deviation over the "
            "trials either way."
        )
        return [self.figure("sweep", caption, self._draw)]

    def _draw(self, results: Results) -> Drawing:
        experiment, values = self.experiment, list(self.experiment.values.values())
        is_numeric = all(type(value) in (int, float) for value in values)
        places = np.array(values) if is_numeric else np.arange(len(values))
        groups = [
            [task.name for task in experiment.list_tasks() if task.value_name == name]
            for name in experiment.values
        ]
        figure, (axes,) = panels(2.4, 1)
        order = places.argsort()
        for method in experiment.methods:
            trials = [results.by_trial(groups[place], method) for place in order]
            axes.errorbar(
                places[order],
                [own.mean(skipna=False) for own in trials],
                np.nan_to_num([own.std() for own in trials]),
                fmt="o-" if is_numeric else "o",
                color=colour(method, experiment.methods),
                markersize=3,
                capsize=2,
                linewidth=1,
                label=self.options.label(method),
            )
        if 0 < _WIDE_RANGE * places.min() <= places.max():
            axes.set_xscale("log")
        axes.set_xticks(places, list(map(show, values)))
        axes.minorticks_off()
        axes.set(xlabel=self._setting, ylabel="Test accuracy (%)")
        add_legend(figure)
        return figure


SECTION = Sweep
