"""A researcher's grid: any experiment, at each of several values of any one setting."""

import re
from functools import cached_property
from typing import Annotated

from pydantic import Field

from pconflearn.core.errors import UserError
from pconflearn.experiments.catalog import experiment_names, experiment_of, parse_config
from pconflearn.experiments.config.fields import Count, Free, Names, OrNull, Section, Text
from pconflearn.experiments.config.overrides import RawConfig, nested
from pconflearn.experiments.experiment import Experiment, Repeated, require_known
from pconflearn.experiments.families.grid.base import Grid, Point
from pconflearn.experiments.protocol import show


class OwnSweepSection(Section):
    experiment: Text
    # A dotted path within that experiment's section, or else from the top of the config.
    setting: Text
    values: Annotated[list[Free], Field(min_length=1)]
    # Where these are left out, the experiment's own hold.
    methods: Names = Field(default_factory=list)
    max_trials: OrNull[Count] = None
    fixed: dict[Text, Free] = Field(default_factory=dict)


class ResolvedSweep(Repeated, OwnSweepSection):
    pass


class OwnSweep(Grid):
    """Its tasks are named after the experiment's and the value, as in `coat_300`."""

    section_type = OwnSweepSection
    report = "grid.report:OwnSweepReport"
    listed_under = "own_sweeps"
    lists_by_task = False
    given: OwnSweepSection
    base: Experiment

    def resolve(self) -> ResolvedSweep:
        sweeps = getattr(self.config, self.listed_under)
        others = [name for name in experiment_names(self.config) if name not in sweeps]
        require_known(f"{self.name}.experiment", [self.given.experiment], others)
        whole = experiment_of(self.given.experiment, self.config)
        if not isinstance(whole, Experiment):
            raise UserError(f"{self.name} cannot sweep {whole.name}, which has no methods to test")
        narrowed = {"methods": self.given.methods, "max_trials": self.given.max_trials}
        known = whole.section_type.model_fields
        changes = {key: value for key, value in narrowed.items() if value and key in known}
        self.base = base = self._changed(whole, whole.with_settings(self.given.fixed | changes))
        self.has_trials, self.trains_networks = base.has_trials, base.trains_networks
        self.learner = base.learner
        repeated = base.resolved.model_dump(include=set(Repeated.model_fields))
        return ResolvedSweep(**self.given.raw() | repeated)

    def _changed(self, experiment: Experiment, changes: RawConfig) -> Experiment:
        try:
            config = parse_config(experiment.config.raw(), changes)
        except UserError as error:
            raise UserError(f"in the sweep {self.name}: {error}") from None
        changed: Experiment = experiment_of(experiment.name, config)
        changed.stored_as = self.name
        return changed

    @cached_property
    def unchanged(self) -> Experiment:
        return self.base

    def list_points(self) -> list[Point]:
        setting, first = self.given.setting, self.given.setting.partition(".")[0]
        is_from_top = first not in self.base.section_type.model_fields and first in vars(
            self.config
        )
        within = dict if is_from_top else self.base.with_settings
        return [
            Point(
                re.sub(r"[^\w.+-]+", "_", show(value)),
                {},
                self._changed(self.base, within(nested(setting, value))),
            )
            for value in self.given.values
        ]

    def check(self) -> None:
        setting, base = self.given.setting, self.base
        if len({point.name for point in self.points}) < len(self.points):
            raise UserError(f"{self.name}.values lists a value twice: remove the repeat")
        changed = [point.experiment for point in self.points]
        for experiment in changed:
            experiment.check()
        if any((each.tasks, each.methods) != (base.tasks, base.methods) for each in changed):
            raise UserError(f"{self.name} sweeps {setting}, which picks cells: put it under fixed")
        if setting.partition(".")[0] in base.describes_data:
            raise UserError(
                f"{self.name} sweeps {setting}, which changes the data: make a data set of each"
            )
        tasks = [each.task(base.tasks[0]) for each in changed]
        if len({repr(list(map(task.trial_settings, self.methods))) for task in tasks}) < len(tasks):
            raise UserError(
                f"{self.name} sweeps {setting}, but two of its values give every method the same "
                "settings: choose a setting that one of them reads"
            )
