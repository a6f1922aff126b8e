"""The estimator on real tables, whose outcomes are known."""

from collections.abc import Iterable, Mapping

from pconflearn.experiments.config.fields import Count, Names, Section
from pconflearn.experiments.cost import Cost
from pconflearn.experiments.datasets.catalog import Archive
from pconflearn.experiments.datasets.tables import TASKS, file_of, load_task
from pconflearn.experiments.experiment import Study, require_known

# For a task with three kinds of confidence.
_SECONDS_PER_SPLIT = 45


class TablesSection(Section):
    tasks: Names
    splits: Count
    draws: Count


class RealTables(Study):
    family = "real_tables"
    section_type = TablesSection
    cost = Cost(seconds=3 * len(TASKS) * _SECONDS_PER_SPLIT)
    resolved: TablesSection

    @property
    def task_cost(self) -> Cost:
        return Cost(seconds=self.resolved.splits * _SECONDS_PER_SPLIT)

    @property
    def archives(self) -> list[Archive]:
        return [file.archive for file in map(file_of, self.resolved.tasks) if file]

    def check(self) -> None:
        require_known(f"{self.name} task", self.resolved.tasks, TASKS)

    def measure(self) -> Iterable[Mapping[str, object]]:
        from pconflearn.experiments.families.real_tables.steps import measure_table

        for task in self.resolved.tasks:
            file = file_of(task)
            table = load_task(task, file.download(self.config.sources) if file else None)
            settings = self.resolved
            yield from measure_table(task, table, settings.splits, settings.draws, self.config.seed)


EXPERIMENTS = {"real_tables": RealTables}
